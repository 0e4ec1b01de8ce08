// Ops on the stream of a green context, which has only a part of the GPU.

#include <catch2/generators/catch_generators.hpp>

#include "support/driver.hpp"
#include "support/rows.hpp"

namespace test {
namespace {

using oracle::RowKind;

class GreenContext {
 public:
  GreenContext(unsigned sm_count, unsigned flags) {
    const CUdevice device = csl::current_device();
    CUdevResource whole{};
    CUdevResource part{};
    unsigned parts = 1;
    call("cuDeviceGetDevResource", device, &whole, CU_DEV_RESOURCE_TYPE_SM);
    if (whole.sm.smCount < sm_count) {
      SKIP("the GPU has too few SMs");
    }
    call("cuDevSmResourceSplitByCount", &part, &parts, &whole, nullptr, flags, sm_count);
    CUdevResourceDesc description = nullptr;
    call("cuDevResourceGenerateDesc", &description, &part, 1U);
    call("cuGreenCtxCreate", &context_, description, device, CU_GREEN_CTX_DEFAULT_STREAM);
    call("cuGreenCtxStreamCreate", &stream_, context_, CU_STREAM_NON_BLOCKING, 0);
  }

  GreenContext(const GreenContext&) = delete;
  GreenContext& operator=(const GreenContext&) = delete;

  ~GreenContext() {  // NOLINT(bugprone-exception-escape): only if the test has failed.
    call("cuStreamDestroy", stream_);
    call("cuGreenCtxDestroy", context_);
  }

  [[nodiscard]] cudaStream_t get() const { return stream_; }

 private:
  template <class... Arguments>
  static void call(const char* name, Arguments... arguments) {
    call_driver<12050>(name, arguments...);
  }

  CUgreenCtx context_ = nullptr;
  CUstream stream_ = nullptr;
};

void check_green_context(Mode mode) {
  const Runner whole(mode);
  const unsigned sm_count = GENERATE(8, 16, 64);
  // Without co-scheduling, clusters are smaller still.
  const GreenContext green(sm_count,
                           GENERATE(0U, unsigned{CU_DEV_SM_RESOURCE_SPLIT_IGNORE_SM_COSCHEDULING}));
  const Runner run = whole.on(green);
  CHECK(csl::device_limits(green).sm_count == sm_count);
  CHECK(csl::device_limits(whole.executor()).sm_count >= sm_count);

  const Specimen scratch(run, DType::u8, {{csl::kScratchBytes}});
  for (const Shape& shape : {Shape{1, 32000}, Shape{1, 70001}, Shape{90, 333}}) {
    const Values x = noise(shape[0] * shape[1], 0, 4);
    for (const RowKind kind : {RowKind::softmax, RowKind::layer_norm, RowKind::argmax}) {
      CAPTURE(sm_count, shape, kind);
      checked(run, {kind, {1}}, DType::f32, shape, x);
      checked(run, {kind, {1}}, DType::f16, shape, x, scratch);
    }
    // What csl has learnt about one context does not serve for another.
    checked(whole, {RowKind::softmax, {1}}, DType::f32, shape, x);

    const Specimen in = Specimen::of(run, DType::f32, {shape}, x);
    const Specimen out(run, DType::f32, {shape, {1, shape[0]}});
    run([&](csl::Executor e) { csl::copy(e, out, in); });
    require_equal(out.elements(), in.elements());
  }
}

}  // namespace

TEST_CASE("green contexts of 8, 16 and 64 SMs (GPU)", "[guest][green][gpu]") {
  check_green_context(Mode::gpu);
}

TEST_CASE("green contexts of 8, 16 and 64 SMs (graph)", "[guest][green][graph]") {
  check_green_context(Mode::graph);
}

}  // namespace test
