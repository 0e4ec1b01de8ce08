#include "measure.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <functional>

#include "floor.hpp"
#include "peers.hpp"
#include "placement.hpp"

namespace bench {
namespace {

constexpr int kLeastCalls = 8;
constexpr int kSmallCalls = 200;
constexpr int kMostSets = 2000;
constexpr int kWarmUps = 3;
constexpr int kReplays = 15;

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

/// The median time of one of `calls` calls, captured in a graph.
double time_in_graph(const csl::Stream& stream, int calls, const std::function<void(int)>& call) {
  csl::detail::UniqueHandle<cudaGraph_t, cudaGraphDestroy> graph;
  csl::detail::UniqueHandle<cudaGraphExec_t, cudaGraphExecDestroy> replay;
  csl::check_cuda(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeGlobal), "capture");
  for (int i = 0; i < calls; ++i) {
    call(i);
  }
  csl::check_cuda(cudaStreamEndCapture(stream.get(), graph.receive()), "capture");
  csl::check_cuda(cudaGraphInstantiate(replay.receive(), graph.get()), "instantiate");

  // Replays are queued back to back, so that the GPU never waits for the CPU.
  std::vector<csl::Event> marks(kWarmUps + kReplays);
  for (const csl::Event& mark : marks) {
    csl::check_cuda(cudaGraphLaunch(replay.get(), stream.get()), "replay");
    mark.record(stream);
  }
  std::vector<double> times;
  for (std::size_t i = kWarmUps; i < marks.size(); ++i) {
    times.push_back(1000.0 * marks[i].milliseconds_since(marks[i - 1]) / calls);
  }
  return median(times);
}

/// The CPU's time for one call, in a batch short enough not to fill the stream's queue.
double time_on_cpu(const csl::Stream& stream, const std::function<void()>& call) {
  using Clock = std::chrono::steady_clock;
  stream.synchronize();
  const Clock::time_point start = Clock::now();
  for (int i = 0; i < kSmallCalls; ++i) {
    call();
  }
  return std::chrono::duration<double, std::micro>(Clock::now() - start).count() / kSmallCalls;
}

/// Returns how many elements are wrong.
std::uint64_t run_and_check(cudaStream_t stream, const Workload& work, const Call& call,
                            const Operands& operands) {
  if (work.verify) {
    return work.verify(stream, operands);
  }
  call(stream, operands);
  std::uint64_t wrong = 0;
  for (const Operands& part : work.checks(operands)) {
    wrong += count_wrong(stream, work.expected, part.outputs[0], part.inputs);
  }
  return wrong;
}

int sets_to_defeat_cache(std::int64_t bytes) {
  int cache_bytes = 0;
  csl::check_cuda(
      cudaDeviceGetAttribute(&cache_bytes, cudaDevAttrL2CacheSize, csl::current_device()),
      "L2 size");
  return static_cast<int>(std::clamp<std::int64_t>(4LL * cache_bytes / bytes + 1, 2, kMostSets));
}

}  // namespace

Measurement measure(const Case& spec, const Workload& work) {
  const Placement sizes = imagine_placement(work);
  Measurement result;
  result.bytes = work.traffic.value_or(sizes.traffic());
  const std::int64_t floor_vectors = (result.bytes + 31) / 32;
  const std::int64_t floor_half = align_to_boundary(16 * floor_vectors);
  const std::int64_t set_bytes = std::max(sizes.size(), 2 * floor_half);
  const bool small = spec.family() == "small";
  const int sets = small ? 1 : sets_to_defeat_cache(result.bytes);
  const int calls = small ? kSmallCalls : (kLeastCalls + sets - 1) / sets * sets;

  const csl::Stream stream;
  const csl::Buffer memory(stream, sets * set_bytes);
  const auto base = [&](int call) {
    return static_cast<char*>(memory.data()) + call % sets * set_bytes;
  };
  std::vector<Operands> operands(sets);
  for (int set = 0; set < sets; ++set) {
    operands[set] = Placement(work, base(set)).operands();
  }
  const auto randomize_all = [&] {
    randomize(stream.get(), memory.data(), spec.input_type,
              sets * set_bytes / csl::size_of(spec.input_type), work.range, result.bytes);
  };
  const auto time_floor = [&] {
    // Each time anew, since an op's output may be more regular, which costs less power.
    randomize_all();
    return time_in_graph(stream, calls, [&](int i) {
      launch_floor(stream.get(), base(i) + floor_half, base(i), floor_vectors);
    });
  };
  // A small launch's time depends on what ran before it, so its floor is the better of two.
  const double first_floor = small ? time_floor() : INFINITY;

  randomize_all();
  for (int set = 0; set < sets; ++set) {
    for (const csl::AnyView& input : operands[set].inputs) {
      if (input.dtype() != spec.input_type && input.is_contiguous()) {
        randomize(stream.get(), const_cast<void*>(input.data()), input.dtype(), input.size(),
                  work.range, set);
      }
    }
    if (work.prepare) {
      work.prepare(stream.get(), operands[set]);
    }
  }

  const auto check_and_time = [&](const Call& call) {
    csl::check_cuda(cudaMemsetAsync(base(0) + sizes.input_bytes(), 0x7B,
                                    sizes.size() - sizes.input_bytes(), stream.get()),
                    "poison");
    result.wrong += run_and_check(stream.get(), work, call, operands[0]);
    return time_in_graph(stream, calls, [&](int i) { call(stream, operands[i % sets]); });
  };
  result.csl = check_and_time(work.call);
  const Peers peers = work.verify ? Peers{} : find_peers(work.expected, work.checks(operands[0]));
  if (peers.cub) {
    result.cub = check_and_time(peers.cub);
  }
  if (peers.thrust) {
    result.thrust = check_and_time(peers.thrust);
  }
  result.floor = std::min(first_floor, time_floor());
  return result;
}

Measurement measure_cpu(const Workload& work) {
  constexpr int kBatches = 101;
  const csl::Stream stream;
  const csl::Buffer memory(stream, imagine_placement(work).size());
  const Placement placement(work, static_cast<char*>(memory.data()));
  std::vector<double> calls(kBatches);
  std::vector<double> launches(kBatches);
  for (int batch = 0; batch < kBatches; ++batch) {
    calls[batch] = time_on_cpu(stream, [&] { work.call(stream, placement.operands()); });
    launches[batch] = time_on_cpu(stream, [&] { launch_floor(stream.get(), nullptr, nullptr, 0); });
  }
  Measurement result;
  result.bytes = placement.traffic();
  // Neighbouring batches drift together, so their differences are steadier than either.
  std::ranges::transform(calls, launches, calls.begin(), std::minus<>());
  result.floor = median(launches);
  result.csl = result.floor + median(calls);
  return result;
}

}  // namespace bench
