// The header-only interface: csl::transform, and the pieces for users' own kernels.

#include <numeric>

#include "csl/transform.cuh"

#include "support/errors.hpp"
#include "support/specimen.hpp"

namespace test {
namespace {

using csl::Executor;
using Doubles = std::vector<double>;

struct Normalize {
  float scale;

  __host__ __device__ float operator()(std::uint8_t pixel, float mean, bool keep,
                                       double bias) const {
    return keep ? (static_cast<float>(pixel) - mean) * scale + static_cast<float>(bias) : 0;
  }
};

struct Lookup {
  const float* table;

  __host__ __device__ float operator()(std::int32_t index) const { return table[index]; }
};

struct Swap {
  __host__ __device__ float2 operator()(float2 z) const { return {z.y, z.x}; }
};

struct Sum {
  template <class... T>
  __host__ __device__ float operator()(T... terms) const {
    return (... + terms);
  }
};

struct DeviceOnly {
  __device__ float operator()(float x) const { return __saturatef(x); }
};

__global__ void double_packs(csl::Span<float> values) {
  using Pack = csl::Pack<float>;
  for (const std::int64_t p : csl::grid_stride(values.size() / Pack::kLanes)) {
    float* const address = &values[p * Pack::kLanes];
    Pack pack = Pack::load(address);
    for (int lane = 0; lane < Pack::kLanes; ++lane) {
      pack[lane] *= 2;
    }
    pack.store(address);
  }
}

__global__ void copy_by_index(csl::TensorSpan<float> out, csl::TensorView<float> x) {
  for (const std::int64_t i : csl::grid_stride(out.size())) {
    out[i] = x(i / x.shape()[1], i % x.shape()[1]);
  }
}

// nvcc wants a device lambda inside a named function.
void multiply_add(cudaStream_t stream, csl::Tensor<float>& out, const csl::Tensor<float>& a,
                  csl::View<float> b) {
  csl::transform(stream, out, [] __device__(float x, float y) { return x * y + 1; }, a, b);
}

}  // namespace

TEST_EVERYWHERE("transform takes mixed types and layouts", "[transform]") {
  constexpr std::int64_t kPixels = 3001;
  Elements pixels = counting(kPixels * 3);
  for (std::uint64_t& pixel : pixels) {
    pixel %= 251;
  }
  const Specimen image(run, DType::u8, {{3, kPixels}, {1, 3}}, pixels);
  const Specimen mean = Specimen::of(run, DType::bf16, {{3, 1}}, {10, 20, 30});
  const Specimen keep(run, DType::boolean, {{3, 1}}, {1, 0, 1});
  const Specimen bias = Specimen::of(run, DType::f64, {{}}, {4});
  const Specimen out(run, DType::f16, {{3, kPixels}});
  run([&](Executor e) {
    csl::transform(e, out.span().as<__half>(), Normalize{0.5F}, image.span().as<std::uint8_t>(),
                   mean.span().as<__nv_bfloat16>(), keep.span().as<bool>(),
                   bias.span().as<double>());
  });
  Doubles expected;
  for (const std::uint64_t pixel : pixels) {
    const std::size_t channel = expected.size() / kPixels;
    expected.push_back(
        channel == 1
            ? 0
            : (static_cast<double>(pixel) - 10.0 * static_cast<double>(channel + 1)) / 2 + 4);
  }
  CHECK(out.values() == expected);
}

TEST_EVERYWHERE("transform takes many inputs, transposed in different ways", "[transform]") {
  constexpr std::int64_t kSide = 37;
  const Shape cube(3, kSide);
  Doubles values(kSide * kSide * kSide);
  std::iota(values.begin(), values.end(), 0);
  const Specimen numbered = Specimen::of(run, DType::f32, {cube}, values);
  const Specimen sums = Specimen::of(run, DType::f32, {cube}, Doubles(values.size(), 1));
  const auto x = numbered.span().as<float>();
  const auto out = sums.span().as<float>();
  run([&](Executor e) {
    csl::transform(e, out, Sum{}, out, x, x.permuted({0, 2, 1}), x.permuted({1, 0, 2}),
                   x.permuted({1, 2, 0}), x.permuted({2, 0, 1}), x.permuted({2, 1, 0}));
  });
  Doubles expected;
  for_each_index(cube, [&](const Shape& i) {
    expected.push_back(
        static_cast<double>(1 + 2 * (i[0] + i[1] + i[2]) * (kSide * kSide + kSide + 1)));
  });
  CHECK(sums.values() == expected);
}

TEST_EVERYWHERE("a functor sees only real elements", "[transform]") {
  // The gaps hold poison, which as an index is far outside the table.
  const Specimen table = Specimen::of(run, DType::f32, {{2}}, {5, 7});
  const Lookup lookup{table.span().as<float>().data()};
  for (const Shape& strides : {Shape{71, 1}, Shape{1, 43}, Shape{150, 2}}) {
    const Specimen indices(run, DType::i32, {{41, 67}, strides, 1}, Elements(41L * 67, 1));
    for (const Shape& out_strides : {Shape{67, 1}, Shape{70, 1}, Shape{140, 2}}) {
      const Specimen out(run, DType::f32, {{41, 67}, out_strides, 3});
      run([&](Executor e) {
        csl::transform(e, out.span().as<float>(), lookup, indices.span().as<std::int32_t>());
      });
      CHECK(out.values() == Doubles(41L * 67, 7));
    }
  }
}

TEST_EVERYWHERE("transform takes element types without a DType, and no input", "[transform]") {
  csl::Tensor<float2> z(run.executor(), {5});
  run([&](Executor e) {
    csl::transform(e, z, csl::fn::Constant<float2>{{1, 2}});
    csl::transform(e, z, Swap{}, z);
  });
  for (const float2 value : z.download()) {
    CHECK((value.x == 2 && value.y == 1));
  }
  check_error(csl::ErrorCode::overlap, "csl::transform",
              [&] { csl::transform(run.executor(), z, Swap{}, z.view().flipped(0)); });
}

TEST_CASE("transform takes device lambdas and device-only functors", "[transform][gpu]") {
  const Runner run(Mode::gpu);
  const csl::Stream stream;
  const std::vector<float> values = {-3, 0.25F, 2};
  csl::Tensor<float> x(stream, {3});
  csl::Tensor<float> out(stream, {3});
  x.upload(values);
  csl::transform(stream, out, DeviceOnly{}, x);
  multiply_add(stream.get(), out, out, x.view().flat());
  CHECK(out.download() == std::vector<float>{1, 1.0625F, 3});
}

TEST_CASE("transform takes a plain lambda on the host", "[transform][host]") {
  std::vector<float> values = {1, 2, 3};
  const csl::Span<float> span = values;
  csl::transform(csl::host, span, [](float x) { return x * x; }, span);
  CHECK(values == std::vector<float>{1, 4, 9});
}

TEST_CASE("users' kernels take views, packs and grid-stride ranges", "[transform][gpu]") {
  const Runner run(Mode::gpu);
  const Specimen x =
      Specimen::of(run, DType::f32, {{2, 6}}, {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12});
  const Specimen out(run, DType::f32, {{12}});
  const csl::TensorSpan<float> flat = out.span().as<float>();
  CHECK(csl::Pack<float>::is_aligned(flat.data()));
  CHECK_FALSE(csl::Pack<float>::is_aligned(flat.data() + 1));
  run([&](Executor e) {
    copy_by_index<<<2, 2, 0, e.stream()>>>(flat, x.span().as<float>().transposed());
    double_packs<<<1, 2, 0, e.stream()>>>(flat.flat());
  });
  CHECK(out.values() == Doubles{2, 14, 4, 16, 6, 18, 8, 20, 10, 22, 12, 24});
}

}  // namespace test
