#include "accuracy.hpp"

#include <algorithm>

#include "csl/device/bits.cuh"
#include "csl/device/numeric_cast.hpp"
#include "csl/device/strided_range.cuh"

namespace bench {
namespace {

constexpr int kBlocks = 4096;
constexpr int kThreads = 256;

template <class T>
__global__ void count_in_bits(csl::Span<T> values, std::int64_t first) {
  using Bits = csl::detail::Bits<sizeof(T)>;
  for (const std::int64_t i : csl::grid_stride(values.size())) {
    values[i] = csl::detail::bit_cast<T>(Bits{{static_cast<typename Bits::Word>(first + i)}});
  }
}

/// `worst` holds the bits of an error above those of its input, as they sort alike.
template <class T>
__global__ void find_worst(oracle::Promise promise, oracle::FloatFormat format, csl::View<T> inputs,
                           csl::View<T> results, unsigned long long* worst) {
  WorstError mine{};
  for (const std::int64_t i : csl::grid_stride(inputs.size())) {
    const double x = csl::widen(inputs[i]);
    const auto error = promise.error<double>(format, x, csl::widen(results[i]));
    mine = error > mine.ulps ? WorstError{error, x} : mine;
  }
  const float2 packed{static_cast<float>(mine.input), static_cast<float>(mine.ulps)};
  atomicMax(worst, csl::detail::bit_cast<unsigned long long>(packed));
}

}  // namespace

WorstError worst_of_all_inputs(const oracle::Op& op, const oracle::Promise& promise,
                               csl::DType dtype) {
  const csl::Stream stream;
  csl::Tensor<unsigned long long> worst(stream, {1});
  csl::check_cuda(cudaMemsetAsync(worst.data(), 0, sizeof(*worst.data()), stream.get()), op.name);
  csl::dispatch(op.name, csl::TypeList<__half, __nv_bfloat16, float>{}, dtype, [&](auto tag) {
    using T = typename decltype(tag)::type;
    const std::int64_t patterns = std::int64_t{1} << 8 * sizeof(T);
    csl::Tensor<T> inputs(stream, {std::min<std::int64_t>(patterns, 1 << 26)});
    csl::Tensor<T> results(stream, inputs.shape());
    for (std::int64_t first = 0; first < patterns; first += inputs.size()) {
      count_in_bits<T><<<kBlocks, kThreads, 0, stream.get()>>>(inputs.span().flat(), first);
      op.call(stream, results, {inputs}, promise.parameters);
      find_worst<T><<<kBlocks, kThreads, 0, stream.get()>>>(promise, oracle::FloatFormat(dtype),
                                                            inputs.view().flat(),
                                                            results.view().flat(), worst.data());
    }
    csl::check_cuda(cudaGetLastError(), op.name);
  });
  const auto packed = csl::detail::bit_cast<float2>(worst.download()[0]);
  return {packed.y, packed.x};
}

}  // namespace bench
