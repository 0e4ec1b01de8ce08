#pragma once

// Turns a case into a call of csl and a check of its result.

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "case.hpp"
#include "csl/csl.hpp"
#include "reference.hpp"

namespace bench {

struct Operands {
  std::vector<csl::AnySpan> outputs;
  std::vector<csl::AnyView> inputs;
};

using Call = std::function<void(csl::Executor, const Operands&)>;

struct Workload {
  std::vector<TensorSpec> inputs;
  std::vector<TensorSpec> outputs;
  Call call;
  Expectation expected;
  Range range{};  ///< Of the inputs' values.

  /// For an op whose work depends on its data. The first fills a set's tensors, the second makes
  /// one call and counts its wrong elements, and the third replaces Placement::traffic().
  std::function<void(cudaStream_t, const Operands&)> prepare;
  std::function<std::uint64_t(cudaStream_t, const Operands&)> verify;
  std::optional<std::int64_t> traffic;

  /// Splits the operands into the (output, inputs) groups that `expected` describes.
  std::function<std::vector<Operands>(const Operands&)> checks = [](const Operands& operands) {
    return std::vector{operands};
  };
};

/// How the cases of one op become workloads.
struct Recipe {
  int inputs;  ///< 0 for any number.
  std::vector<std::string> keys;
  std::function<Workload(const Case&)> make;
};

using Recipes = std::map<std::string, Recipe>;

Recipes chain_recipes();
Recipes elementwise_recipes();
Recipes indexing_recipes();
Recipes movement_recipes();
Recipes row_recipes();
Recipes window_recipes();

/// A workload with the case's inputs, and outputs of these shapes.
Workload with_outputs(const Case& spec, const std::vector<csl::Dims>& shapes);

/// Empty if csl has no such op. Throws if the case does not suit its op.
std::optional<Workload> make_workload(const Case& spec);

}  // namespace bench
