#pragma once

#include <catch2/catch_test_macros.hpp>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>

#include "csl/csl.hpp"
#include "csl/engine/plan/tuning.hpp"

namespace test {

enum class Mode : std::uint8_t { host, gpu, graph };

/// Sets, while it lives, the size up to which tensors go to the tiny kernel.
class TinyLimit {
 public:
  explicit TinyLimit(std::int64_t elements)
      : usual_(std::exchange(csl::detail::tuning::few_elements, elements)) {}
  TinyLimit(const TinyLimit&) = delete;
  TinyLimit& operator=(const TinyLimit&) = delete;
  ~TinyLimit() { csl::detail::tuning::few_elements = usual_; }

 private:
  std::int64_t usual_;
};

/// Runs calls on the host executor, on a stream, or on a stream that is being captured.
class Runner {
 public:
  /// Skips the test where its mode cannot run. Except in a graph, small tensors get the kernels of
  /// large ones.
  explicit Runner(Mode mode);

  [[nodiscard]] Mode mode() const { return mode_; }

  /// For allocations and transfers.
  [[nodiscard]] csl::Executor executor() const;

  /// Returns when the work is done.
  void operator()(const std::function<void(csl::Executor)>& calls) const;

 private:
  Mode mode_;
  std::optional<csl::Stream> stream_;
  std::optional<TinyLimit> tiny_limit_;
};

}  // namespace test

#define TEST_BODY_NAMED(body, name, tags)                                               \
  static void body(const test::Runner& run);                                            \
  TEST_CASE(name " (host)", tags "[host]") { body(test::Runner(test::Mode::host)); }    \
  TEST_CASE(name " (GPU)", tags "[gpu]") { body(test::Runner(test::Mode::gpu)); }       \
  TEST_CASE(name " (graph)", tags "[graph]") { body(test::Runner(test::Mode::graph)); } \
  static void body(const test::Runner& run)

/// A test for each Mode, from one body that gets a Runner called `run`.
#define TEST_EVERYWHERE(name, tags) \
  TEST_BODY_NAMED(INTERNAL_CATCH_UNIQUE_NAME(test_body_), name, tags)
