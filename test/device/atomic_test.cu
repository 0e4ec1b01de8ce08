#include <algorithm>
#include <numeric>
#include <thread>

#include "csl/atomic.cuh"
#include "support/specimen.hpp"

namespace test {
namespace {

template <class Work>
__global__ void run_threads(Work work) {
  work(static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x));
}

/// Calls `work(thread)` for a multiple of 128 threads, at once as far as the executor can.
template <class Work>
void contend(const Runner& run, int threads, const Work& work) {
  run([&](csl::Executor e) {
    if (e.is_stream()) {
      run_threads<<<threads / 128, 128, 0, e.stream()>>>(work);
      return;
    }
    constexpr int kWorkers = 4;
    std::thread workers[kWorkers];
    for (int w = 0; w < kWorkers; ++w) {
      workers[w] = std::thread([&, w] {
        for (int thread = w; thread < threads; thread += kWorkers) {
          work(thread);
        }
      });
    }
    std::ranges::for_each(workers, std::mem_fn(&std::thread::join));
  });
}

/// Even threads add to one element and odd threads to its neighbour. `T` is `Element` or a pair.
template <class T>
struct AddToNeighbours {
  bool in_software;
  T* targets;
  const T* addends;
  T* olds;

  CSL_HOST_DEVICE void operator()(int thread) const {
    T* const target = targets + thread % 2;
    olds[thread] = in_software ? csl::software_atomic_add(target, addends[thread])
                               : csl::atomic_add(target, addends[thread]);
  }
};

/// `most` is the last number that adding 1 reaches in the type.
template <class Element, class T = Element>
void check_scalar(const Runner& run, int most) {
  constexpr DType kDtype = csl::dtype_of<Element>;
  constexpr std::int64_t kLanes = std::is_same_v<T, Element> ? 1 : 2;
  const auto number = [&](std::int64_t value) { return converted(kDtype, DType::i64, value); };
  for (const bool in_software : {false, true}) {
    CAPTURE(kDtype, kLanes, in_software);
    Elements steps(kLanes * 2 * most);
    for (std::size_t i = 0; i < steps.size(); ++i) {
      steps[i] = number(i / kLanes % 2 == 0 ? 1 : -1);
    }
    const Specimen targets(run, kDtype, {{2, kLanes}}, Elements(2 * kLanes, 0));
    const Specimen addends(run, kDtype, {{most, 2, kLanes}}, steps);
    const Specimen olds(run, kDtype, {{most, 2, kLanes}});
    const auto data = [](const Specimen& x) { return static_cast<T*>(x.span().data()); };
    contend(run, 2 * most,
            AddToNeighbours<T>{in_software, data(targets), data(addends), data(olds)});
    CHECK(targets.elements().front() == number(most));
    CHECK(targets.elements().back() == number(-most));

    // Each thread must have seen another count.
    const Elements seen = olds.elements();
    Elements counts(most);
    for (int i = 0; i < most; ++i) {
      counts[i] = static_cast<std::uint64_t>(-value_of(kDtype, seen[(2 * i + 2) * kLanes - 1]));
    }
    std::ranges::sort(counts);
    require_equal(counts, counting(most));
  }
}

template <class T>
void check_nan(const Runner& run) {
  constexpr DType kDtype = csl::dtype_of<T>;
  std::vector<double> values(256, 1);
  values[100] = kNan;
  for (const bool in_software : {false, true}) {
    const Specimen targets = Specimen::of(run, kDtype, {{2}}, {0, 0});
    const Specimen addends = Specimen::of(run, kDtype, {{256}}, values);
    const Specimen olds(run, kDtype, {{256}});
    contend(run, 256,
            AddToNeighbours<T>{in_software, targets.span().as<T>().data(),
                               addends.span().as<T>().data(), olds.span().as<T>().data()});
    CHECK(std::isnan(targets.values()[0]));
    CHECK(targets.values()[1] == 128);
  }
}

template <class T, int Lanes>
struct AddPack {
  T* target;
  const T* addend;

  CSL_HOST_DEVICE void operator()(int /*thread*/) const {
    csl::atomic_add(target, csl::Pack<T, Lanes>::load(addend));
  }
};

template <class T, int Lanes = csl::kPackLanes<T>>
void check_packs(const Runner& run) {
  // Powers of two, so that every sum is exact.
  std::vector<double> values(Lanes);
  std::generate(values.begin(), values.end(), [value = 1.0]() mutable { return value *= -2; });
  const Specimen addend = Specimen::of(run, csl::dtype_of<T>, {{Lanes}}, values);
  const Specimen target =
      Specimen::of(run, csl::dtype_of<T>, {{Lanes + 1}, {}, Lanes}, std::vector<double>(Lanes + 1));
  contend(run, 128, AddPack<T, Lanes>{target.span().as<T>().data(), addend.span().as<T>().data()});
  std::transform(values.begin(), values.end(), values.begin(), [](double v) { return 128 * v; });
  values.push_back(0);
  CHECK(target.values() == values);
  if constexpr (Lanes > 1) {
    check_packs<T, Lanes / 2>(run);
  }
}

__global__ void count_in_shared_memory(__half* out) {
  __shared__ csl::Pack<__half> sums;
  csl::Pack<__half> ones{};
  for (int lane = 0; lane < 8; ++lane) {
    ones[lane] = __float2half(1);
    sums[lane] = __float2half(0);
  }
  __syncthreads();
  csl::atomic_add(&sums[0], ones);
  __syncthreads();
  if (threadIdx.x == 0) {
    sums.store(out);
  }
}

}  // namespace

TEST_EVERYWHERE("atomic_add counts, returns the old value and spares its neighbour", "[atomic]") {
  check_scalar<__half>(run, 2048);
  check_scalar<__half, __half2>(run, 2048);
  check_scalar<__nv_bfloat16>(run, 256);
  check_scalar<__nv_bfloat16, __nv_bfloat162>(run, 256);
  check_scalar<float>(run, 2048);
  check_scalar<double>(run, 2048);
  check_scalar<std::int32_t>(run, 2048);
  check_scalar<std::int64_t>(run, 2048);
}

TEST_EVERYWHERE("atomic_add ends with NaN among the addends", "[atomic]") {
  check_nan<__half>(run);
  check_nan<__nv_bfloat16>(run);
  check_nan<float>(run);
  check_nan<double>(run);
}

TEST_EVERYWHERE("atomic_add takes packs of every width", "[atomic]") {
  check_packs<__half>(run);
  check_packs<__nv_bfloat16>(run);
  check_packs<float>(run);
  check_packs<double>(run);
}

TEST_CASE("atomic_add takes packs in shared memory", "[atomic][gpu]") {
  const Runner run(Mode::gpu);
  const Specimen out(run, DType::f16, {{8}});
  run([&](csl::Executor e) {
    count_in_shared_memory<<<1, 64, 0, e.stream()>>>(out.span().as<__half>().data());
  });
  CHECK(out.values() == std::vector<double>(8, 64));
}

}  // namespace test
