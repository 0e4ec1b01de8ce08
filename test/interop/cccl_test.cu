#include <thrust/execution_policy.h>
#include <thrust/reduce.h>
#include <thrust/sequence.h>

#include <catch2/catch_test_macros.hpp>
#include <cub/device/device_reduce.cuh>

#include "csl/interop/mdspan.hpp"
#include "csl/interop/thrust.hpp"
#include "support/runner.hpp"

namespace libcu = cuda::std;

TEST_CASE("views come from libcu++'s span and mdspan", "[interop]") {
  float values[12] = {};
  const csl::View<float> flat = csl::view_of(libcu::span<const float, 12>(values));
  CHECK(flat.data() == values);
  CHECK(flat.size() == 12);

  using Extents = libcu::extents<int, 2, libcu::dynamic_extent>;
  const libcu::mdspan<float, Extents, libcu::layout_left> columns(values, 3);
  CHECK(csl::view_of(columns).shape() == csl::Dims{2, 3});
  CHECK(&csl::view_of(columns)(1, 2) == values + 5);

  const libcu::layout_stride::mapping<Extents> pitch(Extents(3), libcu::array<int, 2>{6, 2});
  const libcu::mdspan<const float, Extents, libcu::layout_stride> pitched(values + 1, pitch);
  CHECK(&csl::view_of(pitched)(1, 2) == values + 11);

#if CUDART_VERSION >= 13000  // nvcc 12.9 crashes on any mdspan of rank 0.
  CHECK(csl::view_of(libcu::mdspan<float, libcu::extents<int>>(values)).rank() == 0);
#endif
  CHECK(csl::view_of(libcu::mdspan<float, Extents>(values, 0)).empty());
}

TEST_CASE("Thrust's vectors are views, and flat views work in Thrust and CUB", "[interop][gpu]") {
  const test::Runner run(test::Mode::gpu);
  thrust::device_vector<float> vector(100);
  const csl::Span<float> x = csl::view_of(vector);
  thrust::sequence(csl::device_begin(x), csl::device_end(x), -89.0F);
  run([&](csl::Executor executor) { csl::relu(executor, x, csl::view_of(std::as_const(vector))); });
  CHECK(thrust::reduce(thrust::device, x.begin(), x.end()) == 55);

  csl::Tensor<float> total(run.executor(), {});
  std::size_t bytes = 0;
  const auto sum = [&](void* scratch) {
    return cub::DeviceReduce::Sum(scratch, bytes, x.begin(), total.data(), x.size(),
                                  run.executor().stream());
  };
  REQUIRE(sum(nullptr) == cudaSuccess);
  REQUIRE(sum(csl::Buffer(run.executor(), bytes).data()) == cudaSuccess);
  CHECK(total.download()[0] == 55);
}
