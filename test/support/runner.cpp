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
    stream_.emplace();
  }
  if (mode != Mode::graph) {
    tiny_limit_.emplace(0);
  }
}

csl::Executor Runner::executor() const {
  return stream_ ? csl::Executor(*stream_) : csl::Executor(csl::host);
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
    calls(stream);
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
