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

/// Changes one of the planners' limits while it lives.
template <std::int64_t& kLimit>
class ScopedLimit {
 public:
  explicit ScopedLimit(std::int64_t value) : usual_(std::exchange(kLimit, value)) {}
  ScopedLimit(const ScopedLimit&) = delete;
  ScopedLimit& operator=(const ScopedLimit&) = delete;
  ~ScopedLimit() { kLimit = usual_; }

 private:
  std::int64_t usual_;
};

/// The size up to which tensors go to the tiny kernel.
using TinyLimit = ScopedLimit<csl::detail::tuning::few_elements>;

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
