#include "support/runner.hpp"

namespace test {

Runner::Runner(Mode mode) : mode_(mode) {
  if (mode == Mode::host) {
    if (!CSL_HOST_EXECUTOR) {
      SKIP("built without the host executor");
    }
  } else if (csl::device_count() == 0) {
    SKIP("no GPU");
  } else {
    stream_ = std::make_shared<csl::Stream>();
    executor_ = *stream_;
  }
  if (mode != Mode::graph) {
    executor_ = executor_.with_limits(with_few_threads(csl::device_limits(executor_)));
  }
}

Runner Runner::as(const csl::DeviceLimits& limits) const {
  return on(executor_.with_limits(limits));
}

Runner Runner::on(csl::Executor stream) const {
  Runner other = *this;
  other.executor_ = stream;
  return other;
}

csl::DryRun Runner::plan(const std::function<void(csl::Executor)>& calls) const {
  const csl::DeviceLimits limits = csl::device_limits(executor_);
  csl::DryRun plan;
  calls(csl::Executor(plan).with_limits(limits));
  for (const csl::Launch& launch : plan.launches) {
    REQUIRE(launch.shared_bytes <= limits.shared_bytes);
    REQUIRE(launch.cluster_blocks <= limits.cluster_blocks);
  }
  return plan;
}

void Runner::operator()(const std::function<void(csl::Executor)>& calls) const {
  if (mode_ != Mode::graph) {
    calls(executor());
    executor().synchronize();
    return;
  }
  cudaStream_t stream = executor().stream();
  csl::detail::UniqueHandle<cudaGraph_t, cudaGraphDestroy> graph;
  csl::detail::UniqueHandle<cudaGraphExec_t, cudaGraphExecDestroy> replay;
  csl::check_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), "capture");
  std::exception_ptr thrown;
  try {
    calls(executor());
  } catch (const csl::Error&) {
    thrown = std::current_exception();  // What was captured still runs, so a stray write shows.
  }
  csl::check_cuda(cudaStreamEndCapture(stream, graph.receive()), "capture");
  csl::check_cuda(cudaGraphInstantiate(replay.receive(), graph.get()), "instantiate");
  csl::check_cuda(cudaGraphLaunch(replay.get(), stream), "replay");
  executor().synchronize();
  if (thrown) {
    std::rethrow_exception(thrown);
  }
}

}  // namespace test
