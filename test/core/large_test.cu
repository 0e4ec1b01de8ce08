// Counts and offsets past 2^32. The data is made and checked on the GPU, by naive kernels.

#include "csl/device/numeric_cast.hpp"
#include "csl/device/strided_range.cuh"
#include "support/specimen.hpp"

namespace test {
namespace {

constexpr std::int64_t k4G = std::int64_t{1} << 32;
constexpr int kBlocks = 8192;
constexpr int kThreads = 256;

template <class T>
__global__ void number(csl::TensorSpan<T> x) {
  for (const std::int64_t i : csl::grid_stride(x.size())) {
    x[i] = csl::numeric_cast<T>(i % 251);
  }
}

template <class A, class B>
__global__ void compare(csl::TensorView<A> a, csl::TensorView<B> b, int* differ) {
  for (const std::int64_t i : csl::grid_stride(a.size())) {
    if (csl::numeric_cast<float>(a[i]) != csl::numeric_cast<float>(b[i])) {
      *differ = 1;
    }
  }
}

class Large {
 public:
  Large() {
    std::size_t free = 0;
    std::size_t total = 0;
    csl::check_cuda(cudaMemGetInfo(&free, &total), "cudaMemGetInfo");
    if (free < 5 * k4G) {
      SKIP("needs 20 GiB of GPU memory");
    }
  }

  [[nodiscard]] cudaStream_t stream() const { return run_.executor().stream(); }

  template <class T>
  [[nodiscard]] csl::Tensor<T> poisoned(const csl::Dims& shape) const {
    csl::Tensor<T> x(stream(), shape);
    csl::check_cuda(cudaMemsetAsync(x.data(), 0xFF, x.size() * sizeof(T), stream()), "memset");
    return x;
  }

  template <class T>
  [[nodiscard]] csl::Tensor<T> numbered(const csl::Dims& shape) const {
    csl::Tensor<T> x(stream(), shape);
    number<T><<<kBlocks, kThreads, 0, stream()>>>(x);
    return x;
  }

  template <class A, class B>
  [[nodiscard]] bool same(const csl::TensorView<A>& a, const csl::TensorView<B>& b) const {
    csl::Tensor<int> differ = numbered<int>({1});
    compare<<<kBlocks, kThreads, 0, stream()>>>(a, b, differ.data());
    return a.shape() == b.shape() && differ.download()[0] == 0;
  }

  /// Runs `call`, which must use this kernel. Were it no template, nvcc 13.0 would hang.
  template <class Call>
  void run(csl::Kernel kernel, const Call& call) const {
    csl::DryRun plan;
    call(plan);
    CHECK(to_string(plan.launches.at(0).kernel) == to_string(kernel));
    run_(call);
  }

  template <class T>
  [[nodiscard]] csl::Tensor<T> filled(const csl::Dims& shape, double value) const {
    csl::Tensor<T> x(stream(), shape);
    csl::fill(stream(), x, value);
    return x;
  }

  /// -1, -2 and so on.
  [[nodiscard]] csl::Tensor<std::int64_t> backwards(std::int64_t count) const {
    std::vector<std::int64_t> values(count);
    for (std::int64_t i = 0; i < count; ++i) {
      values[i] = -1 - i;
    }
    csl::Tensor<std::int64_t> indices(stream(), {count});
    indices.upload(values);
    return indices;
  }

 private:
  Runner run_{Mode::gpu};
};

using Byte = std::uint8_t;
using csl::Executor;
using csl::Kernel;

}  // namespace

TEST_CASE_METHOD(Large, "convert 2^32 + 5 elements", "[large][gpu]") {
  const auto x = numbered<__half>({k4G + 5});
  auto out = poisoned<__nv_bfloat16>({k4G + 5});
  run(Kernel::flat, [&](Executor e) { csl::convert(e, out, x); });
  CHECK(same(out.view(), x.view()));
}

TEST_CASE_METHOD(Large, "broadcast to more than 2^31 elements", "[large][gpu]") {
  const auto column = numbered<__half>({65536, 1});
  auto row = poisoned<__half>({1, 32769});
  auto out = poisoned<__half>({65536, 32769});
  csl::fill(stream(), row, 0);
  csl::add(stream(), out, column, row);
  CHECK(same(out.view(), column.view().broadcast_to(out.shape())));
}

TEST_CASE_METHOD(Large, "transpose, and copy to every other element, past 2^32", "[large][gpu]") {
  const auto x = numbered<Byte>({65537, 65539});
  auto out = poisoned<Byte>({65539, 65537, 2});
  const auto planes = out.span().reshaped({2, 65539, 65537});
  run(Kernel::tiled, [&](Executor e) { csl::transpose(e, planes.sliced(0, 1).squeezed(0), x); });
  CHECK(same<Byte, Byte>(planes.sliced(0, 1).squeezed(0), x.view().transposed()));
  const auto odd = out.span().reshaped({65537, 65539, 2}).sliced(2, 1).squeezed(2);
  run(Kernel::scalar, [&](Executor e) { csl::copy(e, odd, x); });
  CHECK(same<Byte, Byte>(odd, x));
}

TEST_CASE_METHOD(Large, "concat, split and pad past 2^32", "[large][gpu]") {
  const auto x = numbered<Byte>({k4G / 64 + 1, 64});
  auto out = poisoned<Byte>({k4G / 64 + 1, 64});
  const auto left = x.view().sliced(1, 0, 19);
  const auto right = x.view().sliced(1, 19);
  run(Kernel::concat, [&](Executor e) { csl::concat(e, out, {right, left}, 1); });
  CHECK(same(out.view().sliced(1, 0, 45), right));
  CHECK(same(out.view().sliced(1, 45), left));
  run(Kernel::split, [&](Executor e) {
    csl::split(e, {out.span().sliced(1, 0, 19), out.span().sliced(1, 19)}, x, 1);
  });
  CHECK(same(out.view(), x.view()));

  const auto inner = x.view().sliced(1, 1);
  run(Kernel::pad,
      [&](Executor e) { csl::pad(e, out, inner, {0, 0}, {0, 1}, csl::PadMode::wrap); });
  CHECK(same(out.view().sliced(1, 0, -1), inner));
  CHECK(same(out.view().sliced(1, -1), inner.sliced(1, 0, 1)));

  const auto line = x.view().reshaped({-1}).sliced(0, 0, k4G + 1);
  const auto padded = out.span().reshaped({-1});
  run(Kernel::runs, [&](Executor e) { csl::pad(e, padded, line, {3}, {60}, csl::PadMode::wrap); });
  CHECK(same<Byte, Byte>(padded.sliced(0, 3, -60), line));
  CHECK(same<Byte, Byte>(padded.sliced(0, 0, 3), line.sliced(0, -3)));
  CHECK(same<Byte, Byte>(padded.sliced(0, -60), line.sliced(0, 0, 60)));
}

TEST_CASE_METHOD(Large, "ops of several inputs past 2^32", "[large][gpu]") {
  const auto zeros = filled<Byte>({65537, 1}, 0);
  const auto ones = filled<Byte>({65537, 1}, 1);
  for (const Kernel kernel : {Kernel::strided, Kernel::paired, Kernel::channels}) {
    const auto x = numbered<Byte>({65537, kernel == Kernel::strided ? 65539 : 65536});
    auto out = poisoned<Byte>(x.shape());
    run(kernel, [&](Executor e) {
      // Only real chains have a channels kernel, and round() makes this one real.
      const csl::Chain scale_and_shift = csl::Chain(x).mul(ones).add(zeros).round();
      kernel == Kernel::channels ? csl::evaluate(e, out, scale_and_shift)
                                 : csl::mul(e, out, x, ones);
    });
    CHECK(same(out.view(), x.view()));
  }
}

TEST_CASE_METHOD(Large, "concat of narrow parts past 2^32", "[large][gpu]") {
  const auto colours = numbered<Byte>({k4G / 4 + 64, 3});
  const auto alpha = numbered<Byte>({k4G / 4 + 64, 1});
  auto out = poisoned<Byte>({k4G / 4 + 64, 4});
  run(Kernel::slab, [&](Executor e) { csl::concat(e, out, {colours, alpha}, 1); });
  CHECK(same(out.view().sliced(1, 0, 3), colours.view()));
  CHECK(same(out.view().sliced(1, 3), alpha.view()));
}

TEST_CASE_METHOD(Large, "gather and scatter_add past 2^32", "[large][gpu]") {
  const auto x = numbered<__half>({65537, 65536});
  const auto indices = backwards(65537);
  auto flag = filled<std::int32_t>({}, 0);
  auto out = poisoned<__half>(x.shape());
  run(Kernel::gather, [&](Executor e) { csl::gather(e, out, x, indices, 0, flag); });
  CHECK(same(out.view(), x.view().flipped(0)));
  csl::fill(stream(), out, 0);
  run(Kernel::scatter, [&](Executor e) { csl::scatter_add(e, out, x, indices, 0, flag); });
  CHECK(same(out.view(), x.view().flipped(0)));
  CHECK(flag.download()[0] == 0);
}

TEST_CASE_METHOD(Large, "row ops over more than 2^32 elements", "[large][gpu]") {
  const auto x = filled<__half>({k4G + (1 << 20)}, 3);
  for (const auto& [kernel, length] :
       {std::pair(Kernel::short_rows, 4), {Kernel::register_rows, 1024}, {Kernel::rows, 1 << 17}}) {
    auto out = poisoned<__half>({x.size() / length, length});
    run(kernel, [&](Executor e) { csl::softmax(e, out, x.view().reshaped(out.shape())); });
    const auto share = filled<float>({}, 1.0 / length);
    CHECK(same(out.view(), share.view().broadcast_to(out.shape())));
  }
}

TEST_CASE_METHOD(Large, "one row of more than 2^32 elements", "[large][gpu]") {
  auto x = filled<__half>({k4G + 7}, 2);
  csl::fill(stream(), x.span().sliced(0, -3), 5);
  auto scratch = poisoned<Byte>({csl::kScratchBytes});
  for (const csl::AnySpan& memory : {csl::AnySpan(), csl::AnySpan(scratch)}) {
    auto place = poisoned<std::int64_t>({});
    auto mean = poisoned<__half>({});
    run(Kernel::rows, [&](Executor e) {
      csl::argmax(e, place, x, {}, memory);
      csl::reduce_mean(e, mean, x, {}, memory);
    });
    CHECK(place.download()[0] == k4G + 4);
    CHECK(csl::widen(mean.download()[0]) == 2);
  }
  csl::rms_norm(stream(), x, x, {}, 0, 0, scratch);
  const auto one = filled<float>({}, 1);
  const auto last = filled<float>({3}, 2.5);
  CHECK(same(x.view().sliced(0, 0, -3), one.view().broadcast_to({k4G + 4})));
  CHECK(same(x.view().sliced(0, -3), last.view()));
}

TEST_CASE_METHOD(Large, "window ops past 2^32", "[large][gpu]") {
  const auto x = numbered<__half>({257, 64, 512, 512});
  auto out = poisoned<__half>(x.shape());
  run(Kernel::windows, [&](Executor e) { csl::max_pool(e, out, x, {}); });
  CHECK(same(out.view(), x.view()));
  csl::fill(stream(), out, -1);
  run(Kernel::rows, [&](Executor e) { csl::lrn(e, out, x, 5, 0); });
  CHECK(same(out.view(), x.view()));

  auto corners = poisoned<__half>({257, 64, 2, 2});
  auto indices = poisoned<std::int64_t>(corners.shape());
  csl::max_pool(stream(), corners, indices, x, {{1, 1}, {511, 511}});
  CHECK(same(corners.view(), x.view().sliced(2, 0, 512, 511).sliced(3, 0, 512, 511)));
  CHECK(indices.download().back() == x.size() - 1);
}

TEST_CASE_METHOD(Large, "rows and windows whose strides pass 2^32", "[large][gpu]") {
  const auto far = numbered<__half>({2, k4G + 7});
  const auto x = far.view().sliced(1, -100);
  auto larger = poisoned<__half>({1, 100});
  csl::max(stream(), larger, x.sliced(0, 0, 1), x.sliced(0, 1));
  auto out = poisoned<__half>({2, 100});
  csl::reduce_max(stream(), out.span().sliced(0, 0, 1), x, {0});
  csl::max_pool(stream(), out.span().sliced(0, 1), x, {{2, 1}});
  CHECK(same(out.view(), larger.view().broadcast_to({2, 100})));
}

TEST_CASE_METHOD(Large, "small views whose strides pass 2^32", "[large][gpu]") {
  const auto far = numbered<Byte>({3, k4G + 7});
  const auto x = far.view().sliced(1, -100).flipped(0);
  auto out = poisoned<Byte>({3, 200});
  csl::concat(stream(), out, {x, x}, 1);
  CHECK(same(out.view().sliced(1, 100), x));
  csl::pad(stream(), out, x, {0, 0}, {0, 100}, csl::PadMode::edge);
  CHECK(same(out.view().sliced(1, 0, 100), x));
  CHECK(same(out.view().sliced(1, 100), x.sliced(1, -1).broadcast_to({3, 100})));

  const auto half = out.span().sliced(1, 100);
  auto flag = filled<std::int32_t>({}, 0);
  csl::gather(stream(), half, x, backwards(3), 0, flag);
  CHECK(same<Byte, Byte>(half, x.flipped(0)));
  run(Kernel::tiny,
      [&](Executor e) { csl::max(e.with_limits(kDevices[0].limits), half, x.flipped(1), 0); });
  CHECK(same<Byte, Byte>(half, x.flipped(1)));
}

}  // namespace test
