// A kernel of your own from csl's views, packs and atomics: weighted rows, summed by segment, as
// when a mixture of experts is combined. Header-only:
//
//     nvcc -std=c++17 -arch=native -Iinclude examples/own_kernel.cu

#include <csl/atomic.cuh>
#include <csl/transform.cuh>
#include <cstdio>
#include <vector>

using Pack = csl::Pack<__half>;

/// Rows must be whole, aligned packs.
__global__ void sum_segments(csl::TensorSpan<__half> sums, csl::TensorView<__half> rows,
                             csl::View<int> segments, csl::View<float> weights) {
  const std::int64_t packs_a_row = rows.shape()[1] / Pack::kLanes;
  for (const std::int64_t i : csl::grid_stride(rows.shape()[0] * packs_a_row)) {
    const std::int64_t row = i / packs_a_row;
    const std::int64_t column = i % packs_a_row * Pack::kLanes;
    Pack pack = Pack::load(&rows(row, column));
    for (__half& lane : pack.lanes) {
      lane = csl::numeric_cast<__half>(csl::widen(lane) * weights[row]);
    }
    csl::atomic_add(&sums(segments[row], column), pack);  // One instruction from sm_90.
  }
}

template <class T, class ValueAt>
csl::Tensor<T> make_tensor(const csl::Stream& stream, const csl::Dims& shape, ValueAt value_at) {
  csl::Tensor<T> tensor(stream, shape);
  std::vector<T> values(tensor.size());
  for (int i = 0; i < tensor.size(); ++i) {
    values[i] = csl::numeric_cast<T>(value_at(i));
  }
  tensor.upload(values);
  return tensor;
}

int main() try {
  if (csl::device_count() == 0) {
    std::puts("This example needs a GPU.");
    return 77;
  }
  constexpr int kRows = 1024;
  constexpr int kWidth = 512;
  constexpr int kSegments = 16;
  const csl::Stream stream;
  auto sums = make_tensor<__half>(stream, {kSegments, kWidth}, [](int) { return 0; });
  const auto rows = make_tensor<__half>(stream, {kRows, kWidth}, [](int i) { return i % 2; });
  const auto segments = make_tensor<int>(stream, {kRows}, [](int i) { return i % kSegments; });
  const auto weights = make_tensor<float>(stream, {kRows}, [](int i) { return i % kSegments; });

  sum_segments<<<128, 256, 0, stream.get()>>>(sums, rows, segments.view().flat(),
                                              weights.view().flat());
  csl::check_cuda(cudaGetLastError(), "sum_segments");

  const std::vector<__half> results = sums.download();
  int wrong = 0;
  for (int i = 0; i < sums.size(); ++i) {
    const int expected = i % 2 * (i / kWidth) * (kRows / kSegments);
    wrong += csl::widen(results[i]) == static_cast<float>(expected) ? 0 : 1;
  }
  std::printf("%d of %zu sums wrong\n", wrong, results.size());
  return wrong == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
