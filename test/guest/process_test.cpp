// Life in someone else's process: threads, contexts and the wrong kind of memory.

#include <future>

#include "support/driver.hpp"
#include "support/errors.hpp"
#include "support/specimen.hpp"

namespace test {
namespace {

using csl::ErrorCode;
using csl::Executor;
using Floats = std::vector<float>;

Floats work_alone(Executor e, int seed) {
  csl::Tensor<float> a(e, {40, 40});
  csl::Tensor<float> b(e, {40, 40});
  csl::fill(e, a, seed);
  for (int round = 0; round < 100; ++round) {
    csl::add(e, b, a.view().transposed(), 1);
    csl::concat(e, a, {b.view().sliced(1, 7), b.view().sliced(1, 0, 7)}, 1);
    csl::evaluate(e, a, csl::Chain(a).relu().add(1));
  }
  return a.download();
}

void check_threads(const std::function<Floats(int)>& work) {
  std::future<Floats> results[16];
  for (int thread = 0; thread < 16; ++thread) {
    results[thread] = std::async(std::launch::async, work, thread);
  }
  for (int thread = 0; thread < 16; ++thread) {
    CHECK(results[thread].get() == Floats(1600, static_cast<float>(thread + 200)));
  }
}

struct CheckedPointers {
  bool was_on = csl::set_pointer_checks(true);
  ~CheckedPointers() { csl::set_pointer_checks(was_on); }
};

}  // namespace

TEST_CASE("16 threads on the host executor", "[guest][host]") {
  const Runner run(Mode::host);
  check_threads([](int seed) { return work_alone(csl::host, seed); });
}

TEST_CASE("16 threads on their own streams, and on the default ones", "[guest][threads][gpu]") {
  const Runner run(Mode::gpu);
  check_threads([](int seed) { return work_alone(csl::Stream(cudaStreamNonBlocking), seed); });
  check_threads([](int seed) { return work_alone(cudaStreamPerThread, seed); });
  check_threads([](int seed) { return work_alone(nullptr, seed); });
}

TEST_CASE("a stream of another device or context works, or is refused", "[guest][gpu]") {
  const Runner run(Mode::gpu);
  const int current = csl::current_device();
  const int other = (current + 1) % csl::device_count();
  CUcontext context = nullptr;
  call_driver("cuCtxCreate", &context, 0U, CUdevice{other});
  {
    const csl::Stream foreign;
    csl::Tensor<float> x(foreign, {1});
    x.upload(Floats{1});
    call_driver("cuCtxPopCurrent", &context);
    float expected = 2;
    try {
      csl::fill(foreign, x, 2);
    } catch (const csl::Error& error) {
      CHECK_THAT(error.what(), Catch::Matchers::ContainsSubstring("be of the current device"));
      expected = 1;
    }
    CHECK(csl::capabilities(other).compute_capability >= 50);
    CHECK(csl::current_device() == current);
    call_driver("cuCtxPushCurrent", context);
    CHECK(x.download() == Floats{expected});
  }
  call_driver("cuCtxDestroy", context);
  CHECK(work_alone(run.executor(), 0)[0] == 200);
}

TEST_CASE_METHOD(CheckedPointers, "pointer checks refuse host memory on a stream", "[guest][gpu]") {
  const Runner run(Mode::gpu);
  const Executor e = run.executor();
  const Specimen out(run, DType::i32, {{4}});
  const Specimen indices(run, DType::i32, {{4}}, counting(4));
  std::int32_t values[4] = {};
  const csl::TensorSpan<std::int32_t> x(values, {4});
  const auto refused = [&](const std::string& name, const std::function<void()>& call) {
    check_error(ErrorCode::invalid_argument, name + " (shape", call);
    check_error(ErrorCode::invalid_argument, "memory that the current GPU can reach", call);
  };
  refused("input 1", [&] { csl::add(e, out, indices, x); });
  refused("the input", [&] { csl::copy(e, out, x); });
  refused("the output", [&] { csl::fill(e, x, 1); });
  refused("input 0", [&] { csl::concat(e, out, {x.sliced(0, 2), x.sliced(0, 2)}, 0); });
  refused("the input", [&] { csl::pad(e, out, x.sliced(0, 1), {1}, {0}); });
  refused("input 0", [&] { csl::evaluate(e, out, csl::Chain(x).relu()); });
  refused("flag", [&] { csl::gather(e, out, indices, indices, 0, x.sliced(0, 3)); });
  const csl::AnySpan floats(out.span().data(), DType::f32, {2, 2});
  const csl::AnyView on_host(values, DType::f32, {2, 2});
  refused("the weight", [&] { csl::rms_norm(e, floats, floats, on_host); });
  refused("the input", [&] { csl::max_pool(e, floats, on_host, {}); });
  refused("the output",
          [&] { csl::fill(e, csl::AnySpan(out.span().data(), DType::i32, {1L << 40}), 1); });
  CHECK(out.untouched());
}

TEST_CASE_METHOD(CheckedPointers,
                 "pointer checks refuse GPU memory on the host, and take pinned memory",
                 "[guest][gpu]") {
  const Runner run(Mode::gpu);
  const Specimen out(run, DType::f32, {{4}});
  check_error(ErrorCode::invalid_argument, "csl::host cannot reach",
              [&] { csl::fill(csl::host, out, 1); });

  csl::detail::UniqueHandle<void*, cudaFreeHost> pinned;
  REQUIRE(cudaMallocHost(pinned.receive(), 16) == cudaSuccess);
  const csl::AnySpan x(pinned.get(), DType::f32, {4});
  run([&](Executor e) {
    csl::fill(e, x, -3);
    csl::abs(e, out, x);
  });
  CHECK(out.values() == std::vector<double>(4, 3));
}

TEST_CASE("with no GPU, the error names the cause and a cure", "[guest][no_gpu]") {
  if (csl::device_count() > 0) {
    SKIP("there is a GPU; ctest hides it for one run");
  }
  float value = 0;
  const csl::TensorSpan<float> x(&value, {});
  for (const char* words : {"csl::relu", "or run on csl::host"}) {
    check_error(ErrorCode::cuda, words, [&] { csl::relu(nullptr, x, x); });
  }
  check_error(ErrorCode::cuda, "or run on csl::host", [] { csl::capabilities(0); });
}

TEST_CASE("capabilities follow the compute capability", "[guest]") {
  const csl::Capabilities maxwell{52, 50};
  const csl::Capabilities pascal{60, 0};
  const csl::Capabilities ampere{80, 80};
  CHECK((maxwell.has_code() && !pascal.has_code()));
  CHECK((!maxwell.has_native_arithmetic(DType::f16) && pascal.has_native_arithmetic(DType::f16)));
  CHECK((!maxwell.has_native_atomic_add(DType::f64) && pascal.has_native_atomic_add(DType::f64)));
  CHECK((pascal.has_native_atomic_add<__half2>() && !pascal.has_native_atomic_add(DType::f16)));
  CHECK((ampere.has_native_atomic_add(DType::f16) && !ampere.has_native_atomic_add(DType::bf16)));
  CHECK((!ampere.has_native_atomic_add(DType::u8) && !ampere.has_native_pack_atomic_add()));
  CHECK(csl::has_host_executor() == bool{CSL_HOST_EXECUTOR});
}

TEST_CASE("the build holds code for this GPU", "[guest][gpu]") {
  const Runner run(Mode::gpu);
  const csl::Capabilities gpu = csl::capabilities();
  CHECK(gpu.code_capability >= 50);
  CHECK(gpu.code_capability <= gpu.compute_capability);
  check_error(ErrorCode::cuda, "csl::capabilities", [] { csl::capabilities(csl::device_count()); });
}

}  // namespace test
