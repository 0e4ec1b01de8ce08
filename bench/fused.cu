#include "fused.hpp"

#include "csl/transform.cuh"

namespace bench {
namespace {

/// csl::transform, compiled for the GPU alone, with a first input of `In` and others of `Out`.
template <class Out, class In = Out, class Functor, class... Views>
void fuse(csl::Executor executor, const csl::AnySpan& out, Functor functor, const csl::AnyView& x,
          const Views&... others) {
  if (out.dtype() != csl::dtype_of<Out> || x.dtype() != csl::dtype_of<In>) {
    throw csl::Error(csl::ErrorCode::unsupported, "the benchmark builds this op for other types");
  }
  const auto run = [&](auto&& where) {
    csl::transform(where, out.as<Out>(), functor, x.as<In>(), others.template as<Out>()...);
  };
  executor.is_stream() ? run(executor.stream()) : run(*executor.dry_run());
}

}  // namespace

void bias_add_relu(csl::Executor executor, const csl::AnySpan& out, const csl::AnyView& x,
                   const csl::AnyView& bias, const csl::AnyView& residual) {
  fuse<__half>(
      executor, out,
      [] __device__(float a, float b, float c) { return csl::fn::Relu<>{}(a + b + c); }, x, bias,
      residual);
}

void swiglu(csl::Executor executor, const csl::AnySpan& out, const csl::AnyView& gate,
            const csl::AnyView& up) {
  fuse<__nv_bfloat16>(
      executor, out, [] __device__(float g, float u) { return g * csl::fn::Sigmoid<>{}(g)*u; },
      gate, up);
}

void normalize(csl::Executor executor, const csl::AnySpan& out, const csl::AnyView& pixels,
               const csl::AnyView& mean, const csl::AnyView& scale) {
  fuse<__half, std::uint8_t>(
      executor, out, [] __device__(float p, float m, float s) { return (p - m) * s; }, pixels, mean,
      scale);
}

}  // namespace bench
