// A user's file, built with --use_fast_math, PyTorch's flags and per-thread default streams.

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600
// As programs for old GPUs define for themselves.
[[maybe_unused]] static __device__ double atomicAdd(double* address, double /*value*/) {
  return *address;
}
#endif

#include "csl/atomic.cuh"
#include "csl/transform.cuh"
#include "oracle/catalog.hpp"
#include "support/specimen.hpp"

namespace test {
namespace {

namespace fn = csl::fn;
using csl::Executor;

// clang-format off
constexpr const char* kNames[] = {
    "relu", "hardswish", "softsign", "sigmoid", "tanh", "silu", "gelu", "gelu_tanh", "softplus", "mish",
    "abs", "neg", "sign", "floor", "ceil", "round", "sqrt", "rsqrt", "reciprocal", "log", "erf", "exp",
    "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "asinh", "acosh", "atanh",
    "elu", "celu", "clip", "power"};

/// A thread an input, and a row of `out` for each of kNames.
template <class T>
__global__ void apply_all(T* out, const T* inputs) {
  const auto x = csl::widen(inputs[threadIdx.x]);
  const csl::Wide<T> results[] = {
      fn::Relu<T>{}(x), fn::Hardswish<T>{}(x), fn::Softsign<T>{}(x), fn::Sigmoid<T>{}(x), fn::Tanh<T>{}(x),
      fn::Silu<T>{}(x), fn::Gelu<T>{}(x), fn::GeluTanh<T>{}(x), fn::Softplus<T>{}(x), fn::Mish<T>{}(x),
      fn::Abs<T>{}(x), fn::Neg<T>{}(x), fn::Sign<T>{}(x), fn::Floor<T>{}(x), fn::Ceil<T>{}(x), fn::Round<T>{}(x),
      fn::Sqrt<T>{}(x), fn::Rsqrt<T>{}(x), fn::Reciprocal<T>{}(x), fn::Log<T>{}(x), fn::Erf<T>{}(x), fn::Exp<T>{}(x),
      fn::Sin<T>{}(x), fn::Cos<T>{}(x), fn::Tan<T>{}(x), fn::Asin<T>{}(x), fn::Acos<T>{}(x), fn::Atan<T>{}(x),
      fn::Sinh<T>{}(x), fn::Cosh<T>{}(x), fn::Asinh<T>{}(x), fn::Acosh<T>{}(x), fn::Atanh<T>{}(x),
      fn::Elu<T>{1}(x), fn::Celu<T>{1.5}(x), fn::Clip<T>{0, 6}(x), fn::Power<T>{0.75}(x)};
  // clang-format on
  for (std::size_t f = 0; f < sizeof(results) / sizeof(x); ++f) {
    out[f * blockDim.x + threadIdx.x] = csl::numeric_cast<T>(results[f]);
  }
}

/// Fast maths costs digits, but NaN, the infinities and zero must stay as they are.
void check_agreement(const Specimen& fast, const Specimen& compiled, std::size_t row,
                     const std::vector<double>& inputs) {
  const std::vector<double> results = fast.values();
  const std::vector<double> expected = compiled.values();
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const double result = results[row * expected.size() + i];
    CAPTURE(fast.span().dtype(), i, inputs[i % inputs.size()], result, expected[i]);
    const bool is_special = !std::isfinite(expected[i]) || expected[i] == 0;
    CHECK((is_special ? result == expected[i] || identical(result, expected[i])
                      : std::fabs(result - expected[i]) <= 0.01 * std::fabs(expected[i]) + 1e-30));
  }
}

template <class T>
void check_special_values(const Runner& run) {
  constexpr DType kDtype = csl::dtype_of<T>;
  const std::vector<double> inputs{0, -0.0, 1, -1, 2, -2, 3, 0.5, 100, -100, kInf, -kInf, kNan};
  const auto count = static_cast<std::int64_t>(inputs.size());
  const Specimen x = Specimen::of(run, kDtype, {{count}}, inputs);
  const Specimen fast(run, kDtype, {{std::size(kNames), count}});
  run([&](Executor e) {
    apply_all<<<1, count, 0, e.stream()>>>(fast.span().as<T>().data(), x.span().as<T>().data());
  });
  for (std::size_t f = 0; f < std::size(kNames); ++f) {
    CAPTURE(kNames[f]);
    const oracle::Op& op = oracle::op_named(kNames[f]);
    const Specimen compiled(run, kDtype, {{count}});
    run([&](Executor e) { op.call(e, compiled, {x.span()}, op.promise(kDtype).parameters); });
    check_agreement(fast, compiled, f, inputs);
  }

  const Specimen powers(run, kDtype, {{count, count}});
  const Specimen compiled(run, kDtype, {{count, count}});
  const csl::TensorView<T> bases = x.span().as<T>();
  run([&](Executor e) {
    csl::transform(e.stream(), powers.span().as<T>(), fn::Pow<T>{}, bases, bases.unsqueezed(1));
    csl::pow(e, compiled, bases, bases.unsqueezed(1));
  });
  check_agreement(powers, compiled, 0, inputs);
}

template <class T>
__global__ void add_to_itself(T* x) {
  csl::atomic_add(x, *x);
}

}  // namespace

TEST_CASE("functors keep special values under --use_fast_math", "[guest][gpu]") {
  const Runner run(Mode::gpu);
  check_special_values<__half>(run);
  check_special_values<__nv_bfloat16>(run);
  check_special_values<float>(run);
}

TEST_CASE("atomics need no operators, and no overload of atomicAdd", "[guest][gpu]") {
  const Runner run(Mode::gpu);
  const Specimen halves = Specimen::of(run, DType::f16, {{2}}, {1, 2});
  const Specimen brains = Specimen::of(run, DType::bf16, {{2}}, {1, 2});
  const Specimen wide = Specimen::of(run, DType::f64, {{1}}, {3});
  run([&](Executor e) {
    add_to_itself<<<1, 1, 0, e.stream()>>>(static_cast<__half2*>(halves.span().data()));
    add_to_itself<<<1, 1, 0, e.stream()>>>(static_cast<__nv_bfloat16*>(brains.span().data()));
    add_to_itself<<<1, 1, 0, e.stream()>>>(static_cast<double*>(wide.span().data()));
  });
  CHECK(halves.values() == std::vector<double>{2, 4});
  CHECK(brains.values() == std::vector<double>{2, 2});
  CHECK(wide.values() == std::vector<double>{6});
}

TEST_CASE("stream 0 is the thread's own in a file built so", "[guest][gpu]") {
  const Runner run(Mode::gpu);
  csl::Tensor<float> x(nullptr, {2});
  csl::fill(nullptr, x, 1);

  // Only the per-thread stream can be captured, and the op must land in the graph.
  csl::detail::UniqueHandle<cudaGraph_t, cudaGraphDestroy> graph;
  REQUIRE(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal) == cudaSuccess);
  csl::fill(nullptr, x, 2);
  REQUIRE(cudaStreamEndCapture(cudaStreamPerThread, graph.receive()) == cudaSuccess);
  std::size_t nodes = 0;
  REQUIRE(cudaGraphGetNodes(graph.get(), nullptr, &nodes) == cudaSuccess);
  CHECK(nodes == 1);
  CHECK(x.download() == std::vector<float>{1, 1});
}

}  // namespace test
