// Shared objects that each hold csl, built in different ways (see CMakeLists.txt).

#include <dlfcn.h>

#include <filesystem>
#include <format>

#include "plugin.hpp"
#include "support/errors.hpp"
#include "support/specimen.hpp"

namespace test {
namespace {

using csl::ErrorCode;
using csl::Executor;

/// With its symbols open to the next, which is how copies of a library get mixed up.
const Plugin& load(std::string_view name) {
  const auto path =
      std::filesystem::canonical("/proc/self/exe").replace_filename(std::format("lib{}.so", name));
  void* const library = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
  if (library == nullptr) {
    FAIL(dlerror());
  }
  return *reinterpret_cast<decltype(&get_plugin)>(dlsym(library, "get_plugin"))();
}

/// In the order in which a stray symbol would do harm: the one that cannot run comes first.
struct Plugins {
  const Plugin& cubin = load("csl_oldest_cubin");
  const Plugin& ptx = load("csl_oldest_ptx");
  const Plugin& usual = load("csl_usual");
};

}  // namespace

TEST_CASE_METHOD(Plugins, "two copies of csl take turns on one stream", "[guest][gpu]") {
  const Runner run(Mode::gpu);
  CHECK(ptx.capabilities(0).code_capability == CSL_OLDEST_ARCHITECTURE);
  CHECK(usual.capabilities(0).code_capability == csl::capabilities(0).code_capability);
  const Specimen a = Specimen::of(run, DType::f32, {{3}}, {-1, 9, -3});
  const Specimen b(run, DType::f32, {{3}});
  run([&](Executor e) {
    for (const Plugin::Op op : {ptx.relu, usual.relu, ptx.transform_relu, usual.transform_relu}) {
      op(e, b, a);
      csl::sub(e, a, b, 1);
    }
  });
  CHECK(a.values() == std::vector<double>{-1, 5, -1});
}

TEST_CASE_METHOD(Plugins, "a build with no code for this GPU says so", "[guest][gpu]") {
  const Runner run(Mode::gpu);
  const int gpu = csl::capabilities().compute_capability;
  if (gpu / 10 == CSL_OLDEST_ARCHITECTURE / 10) {
    SKIP("this GPU runs the oldest code");
  }
  CHECK_FALSE(cubin.capabilities(0).has_code());
  const Specimen x(run, DType::f32, {{3}});
  for (const Plugin::Op op : {cubin.relu, cubin.transform_relu}) {
    for (const std::string& words :
         {csl::device_name(), csl::detail::text("compiled for sm_", CSL_OLDEST_ARCHITECTURE),
          csl::detail::text("Add ", gpu, " to CMAKE_CUDA_ARCHITECTURES")}) {
      check_error(ErrorCode::unsupported, words, [&] { op(run.executor(), x, x); });
    }
  }
  CHECK(x.untouched());
}

TEST_CASE_METHOD(Plugins, "a dtype that was left out is a clear error", "[guest]") {
  CHECK((usual.has_dtype(DType::f64) && ptx.has_dtype(DType::f32) && !ptx.has_dtype(DType::f64)));
  double value = -1;
  const csl::TensorSpan<double> x(&value, {});
  check_error(ErrorCode::unsupported, "no maths for f64; take it out of CSL_OMIT_DTYPES",
              [&] { ptx.relu(csl::host, x, x); });
}

}  // namespace test
