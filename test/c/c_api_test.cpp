// What the C layer adds. test/onnx/ runs the ops themselves through it.

#include <array>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cmath>
#include <memory>
#include <thread>
#include <vector>

#include "csl/csl.h"
#include "csl/interop/dlpack.hpp"
#include "support/runner.hpp"

namespace {

using Catch::Matchers::ContainsSubstring;
using Floats = std::vector<float>;
using ChainHandle = std::unique_ptr<csl_chain, decltype(&csl_chain_destroy)>;

constexpr DLDevice kCpu{kDLCPU, 0};

csl_stream stream_of(csl::Executor executor) {
  return executor.is_stream() ? executor.stream() : CSL_HOST;
}

template <class T>
struct Operand {
  csl::Tensor<T> tensor;
  csl::DLPackView dl;

  Operand(const test::Runner& run, const csl::Dims& shape, const std::vector<T>& values)
      : tensor(run.executor(), shape),
        dl(tensor, run.mode() == test::Mode::host ? kCpu : DLDevice{kDLCUDA, 0}) {
    tensor.upload(values);
  }
};

ChainHandle start_chain(const DLTensor& x) {
  csl_chain* chain = nullptr;
  REQUIRE(csl_chain_create(&chain, &x) == CSL_OK);
  return {chain, csl_chain_destroy};
}

void check_refusal(csl_status status, csl_status expected, const std::string& words) {
  CHECK(status == expected);
  CHECK_THAT(csl_last_error(), ContainsSubstring(words));
}

}  // namespace

TEST_EVERYWHERE("C calls take tensors, numbers and lists", "[c]") {
  const Operand<float> x(run, {2, 2}, {1, -2, 3, -4});
  const Operand<float> turned(run, {2, 2}, Floats(4));
  const Operand<float> joined(run, {2, 4}, Floats(8));
  const Operand<std::int64_t> large(run, {}, {0});
  run([&](csl::Executor executor) {
    auto* const stream = stream_of(executor);
    const std::int64_t order[] = {1, 0};
    const std::array<DLTensor, 2> parts = {x.dl, turned.dl};
    CHECK(csl_permute(stream, &turned.dl, &x.dl, order, 2) == CSL_OK);
    CHECK(csl_sub(stream, &turned.dl, csl_real(0.5), csl_tensor(&turned.dl)) == CSL_OK);
    CHECK(csl_concat(stream, &joined.dl, parts.data(), parts.size(), 1) == CSL_OK);
    CHECK(csl_fill(stream, &large.dl, csl_integer(INT64_MAX - 1)) == CSL_OK);
  });
  CHECK(joined.tensor.download() == Floats{1, -2, -0.5, -2.5, 3, -4, 2.5, 4.5});
  CHECK(large.tensor.download()[0] == INT64_MAX - 1);
}

TEST_EVERYWHERE("a C chain outlives its descriptions, and its work outlives it", "[c]") {
  const Operand<float> x(run, {2, 2}, {1, -2, 3, -4});
  const Operand<std::uint8_t> bias(run, {2}, {1, 3});
  run([&](csl::Executor executor) {
    const ChainHandle chain = start_chain(csl::DLPackView(x.dl));
    {
      const csl::DLPackView brief = bias.dl;
      CHECK(csl_chain_add(chain.get(), csl_tensor(&brief)) == CSL_OK);
    }
    CHECK(csl_chain_mul(chain.get(), csl_integer(1)) == CSL_OK);
    CHECK(csl_chain_add(chain.get(), csl_operand_chain(chain.get())) == CSL_OK);
    CHECK(csl_chain_clip(chain.get(), 0, 6) == CSL_OK);
    CHECK(csl_evaluate(stream_of(executor), &x.dl, chain.get()) == CSL_OK);
  });
  CHECK(x.tensor.download() == Floats{4, 2, 6, 0});
}

TEST_EVERYWHERE("NULL stands for an optional tensor, and for default options", "[c]") {
  const Operand<float> x(run, {1, 2}, {3, 7});
  const Operand<float> wide(run, {1, 4}, Floats(4));
  run([&](csl::Executor executor) {
    auto* const stream = stream_of(executor);
    CHECK(csl_layer_norm(stream, &x.dl, &x.dl, nullptr, nullptr, 0, -1, nullptr) == CSL_OK);
    CHECK(csl_round(stream, &x.dl, &x.dl) == CSL_OK);
    CHECK(csl_resize_bilinear(stream, &wide.dl, &x.dl, nullptr) == CSL_OK);
  });
  CHECK(wide.tensor.download() == Floats{-1, -0.5, 0.5, 1});
}

TEST_EVERYWHERE("C calls refuse tensors that the executor cannot reach", "[c]") {
  const Operand<float> x(run, {1}, {-1});
  auto* const stream = stream_of(run.executor());
  DLTensor far = x.dl;
  far.device = stream == CSL_HOST ? DLDevice{kDLCUDA, 0} : kCpu;
  check_refusal(csl_relu(stream, &x.dl, &far), CSL_INVALID_ARGUMENT, "relu: x has device type");
  check_refusal(csl_concat(stream, &x.dl, &far, 1, 0), CSL_INVALID_ARGUMENT, "inputs has device");

  const ChainHandle chain = start_chain(x.dl);
  CHECK(csl_chain_add(chain.get(), csl_tensor(&far)) == CSL_OK);
  check_refusal(csl_evaluate(stream, &x.dl, chain.get()), CSL_INVALID_ARGUMENT, "of the chain");
  if (stream != CSL_HOST) {
    far.device = {kDLCUDA, 1};
    check_refusal(csl_relu(stream, &far, &x.dl), CSL_INVALID_ARGUMENT, "out is on device 1");
  }
  CHECK(x.tensor.download() == Floats{-1});
}

TEST_CASE("bad C arguments give a status and a message, and nothing is written", "[c]") {
  float values[4] = {-1, -2, -3, -4};
  const csl::DLPackView x(csl::TensorSpan<float>(values, {2, 2}), kCpu);
  const csl::DLPackView flat(csl::TensorSpan<float>(values, {4}), kCpu);
  const csl::DLPackView turned(csl::TensorSpan<float>(values, {2, 2}, {1, 2}), kCpu);
  const csl::DLPackView whole(csl::AnySpan(values, csl::DType::i32, {2, 2}), kCpu);
  check_refusal(csl_relu(CSL_HOST, &x, &flat), CSL_SHAPE_MISMATCH, "csl::relu");
  check_refusal(csl_relu(CSL_HOST, &x, &whole), CSL_DTYPE_MISMATCH, "i32");
  check_refusal(csl_tanh(CSL_HOST, &whole, &whole), CSL_UNSUPPORTED, "no kernel for i32");
  check_refusal(csl_relu(CSL_HOST, &x, &turned), CSL_OVERLAP, "csl::relu");

  const auto invalid = [](csl_status status, const std::string& words) {
    check_refusal(status, CSL_INVALID_ARGUMENT, words);
  };
  const csl::DLPackView far(csl::TensorSpan<float>(values, {2, 2}), {kDLCUDA, 0});
  const std::int64_t zeros[2] = {};
  const csl_resize_options unknown{256, 0, {}};
  invalid(csl_relu(CSL_HOST, nullptr, &x), "relu: out is NULL");
  invalid(csl_add(CSL_HOST, &x, csl_tensor(&x), csl_tensor(nullptr)), "add: b is NULL");
  invalid(csl_add(CSL_HOST, &x, csl_tensor(&x), csl_value{}), "b has kind 0");
  invalid(csl_fill(CSL_HOST, &x, csl_tensor(&x)), "value has kind 1");
  invalid(csl_permute(CSL_HOST, &x, &x, nullptr, 2), "order is NULL");
  invalid(csl_permute(CSL_HOST, &x, &x, zeros, 13), "order has 13 values");
  invalid(csl_concat(CSL_HOST, &x, nullptr, 2, 0), "inputs is NULL");
  invalid(csl_concat(CSL_HOST, &x, &x, -1, 0), "inputs has a count of");
  invalid(csl_concat(CSL_HOST, &x, std::array<DLTensor, 2>{x, far}.data(), 2, 0), "(at index 1)");
  invalid(csl_pad(CSL_HOST, &x, &x, zeros, 2, zeros, 2, 256, csl_real(0)), "mode is 256");
  invalid(csl_max_pool(CSL_HOST, &x, &x, nullptr), "window is NULL");
  invalid(csl_resize_nearest(CSL_HOST, &x, &x, &unknown), "coordinates is 256");
  invalid(csl_chain_create(nullptr, &x), "chain is NULL");
  invalid(csl_chain_add(nullptr, csl_tensor(&x)), "chain is NULL");
  invalid(csl_evaluate(CSL_HOST, &x, nullptr), "chain is NULL");
  invalid(csl_get_capabilities(nullptr, 0), "capabilities is NULL");
  CHECK(Floats(values, values + 4) == Floats{-1, -2, -3, -4});
}

TEST_CASE("C errors name the op and the tensor whose description is out of range", "[c]") {
  float value = 0;
  const csl::DLPackView x(csl::TensorSpan<float>(&value, {1, 1}), kCpu);
  DLTensor bad = static_cast<const DLTensor&>(x);
  bad.byte_offset = UINT64_MAX - 3;
  check_refusal(csl_relu(CSL_HOST, &x, &bad), CSL_INVALID_ARGUMENT,
                "csl::relu: x has a byte_offset");
  std::int64_t shape[] = {1L << 40, 1L << 40};
  bad.byte_offset = 0;
  bad.shape = shape;
  check_refusal(csl_relu(CSL_HOST, &bad, &x), CSL_INVALID_ARGUMENT, "csl::relu: out of shape");
}

TEST_EVERYWHERE("C clips to integers that a double cannot hold", "[c]") {
  constexpr std::int64_t k53 = std::int64_t{1} << 53;
  const Operand<std::int64_t> x(run, {2}, {k53 + 3, -k53 - 3});
  const ChainHandle chain = start_chain(x.dl);
  REQUIRE(csl_chain_clip_exact(chain.get(), csl_integer(-k53 - 1), csl_real(INFINITY)) == CSL_OK);
  run([&](csl::Executor e) {
    CHECK(csl_clip_exact(stream_of(e), &x.dl, &x.dl, csl_real(-INFINITY), csl_integer(k53 + 1)) ==
          CSL_OK);
    CHECK(csl_evaluate(stream_of(e), &x.dl, chain.get()) == CSL_OK);
  });
  CHECK(x.tensor.download() == std::vector<std::int64_t>{k53 + 1, -k53 - 1});
}

TEST_CASE("a C chain refuses a tensor past its limit", "[c]") {
  float value = 0;
  const csl::DLPackView x(csl::TensorSpan<float>(&value, {}), kCpu);
  const ChainHandle chain = start_chain(x);
  for (int input = 1; input < csl::Chain::kMaxInputs; ++input) {
    CHECK(csl_chain_add(chain.get(), csl_tensor(&x)) == CSL_OK);
  }
  check_refusal(csl_chain_add(chain.get(), csl_tensor(&x)), CSL_UNSUPPORTED,
                "more than 10 tensors");
}

TEST_CASE("each thread has its own message", "[c]") {
  REQUIRE(csl_relu(CSL_HOST, nullptr, nullptr) != CSL_OK);
  std::string before;
  std::string after;
  std::thread([&] {
    before = csl_last_error();
    csl_tanh(CSL_HOST, nullptr, nullptr);
    after = csl_last_error();
  }).join();
  CHECK(before.empty());
  CHECK_THAT(after, ContainsSubstring("csl::tanh"));
  CHECK_THAT(csl_last_error(), ContainsSubstring("csl::relu"));
}

TEST_CASE("C queries answer as C++'s do", "[c]") {
  const csl::DLPackView x(csl::TensorSpan<float>(nullptr, {3, 8, 9}), kCpu);
  const csl_pool_window window{{3, 3}, {2, 2}, {1, 0}, {1, 0}, {1, 1}, false};
  std::vector<std::int64_t> shape(3);
  CHECK(csl_pooled_shape(shape.data(), &x, &window) == CSL_OK);
  CHECK(shape == std::vector<std::int64_t>{3, 4, 4});
  CHECK(csl_has_dtype({kDLBfloat, 16, 1}));
  CHECK_FALSE(csl_has_dtype({kDLInt, 16, 1}));
  CHECK(csl_has_host_executor() == csl::has_host_executor());
  CHECK(csl_device_count() == csl::device_count());
}

TEST_CASE("C sees the GPU's capabilities, or why there are none", "[c]") {
  csl_capabilities gpu{};
  const csl_status status = csl_get_capabilities(&gpu, 0);
  if (csl::device_count() == 0) {
    check_refusal(status, CSL_CUDA_ERROR, "csl::");
    check_refusal(csl_relu(nullptr, nullptr, nullptr), CSL_CUDA_ERROR, "csl::relu");
  } else {
    CHECK(status == CSL_OK);
    CHECK(gpu.compute_capability == csl::capabilities().compute_capability);
    CHECK(gpu.code_capability == csl::capabilities().code_capability);
  }
}
