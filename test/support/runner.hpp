#pragma once

#include <catch2/catch_test_macros.hpp>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "csl/csl.hpp"
#include "support/devices.hpp"

namespace test {

enum class Mode : std::uint8_t { host, gpu, graph };

/// Runs calls on the host executor, on a stream, or on a stream that is being captured.
class Runner {
 public:
  /// Skips the test where its mode cannot run. Except in a graph, calls are planned
  /// with_few_threads().
  explicit Runner(Mode mode);

  /// The same runner, with calls planned for these limits as far as its GPU has them.
  [[nodiscard]] Runner as(const csl::DeviceLimits& limits) const;

  /// The same runner on another stream, with that stream's own limits.
  [[nodiscard]] Runner on(csl::Executor stream) const;

  [[nodiscard]] Mode mode() const { return mode_; }

  /// For allocations and transfers.
  [[nodiscard]] csl::Executor executor() const { return executor_; }

  /// Returns when the work is done.
  void operator()(const std::function<void(csl::Executor)>& calls) const;

  /// What operator() would launch. Fails the test if a launch would pass the limits.
  [[nodiscard]] csl::DryRun plan(const std::function<void(csl::Executor)>& calls) const;

 private:
  Mode mode_;
  std::shared_ptr<csl::Stream> stream_;
  csl::Executor executor_ = csl::host;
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
