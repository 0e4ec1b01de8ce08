#pragma once

// Turns a case into a call of csl and a check of its result.

#include <cstdint>
#include <functional>
#include <optional>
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

  /// Splits the operands into the (output, inputs) groups that `expected` describes.
  std::function<std::vector<Operands>(const Operands&)> checks = [](const Operands& operands) {
    return std::vector{operands};
  };
};

/// Empty if csl has no such op. Throws if the case does not suit its op.
std::optional<Workload> make_workload(const Case& spec);

}  // namespace bench
