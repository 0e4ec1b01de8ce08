#include "fused.hpp"

#include <tuple>

#include "csl/transform.cuh"

namespace bench {
namespace {

namespace fn = csl::fn;
using Bfloat = __nv_bfloat16;

/// csl::transform, compiled for the GPU alone. Returns false if the operands have other types.
template <class Out, class... In, class Functor>
bool fuse(csl::Executor executor, const Operands& operands, Functor functor) {
  auto input = operands.inputs.begin();
  if (operands.outputs[0].dtype() != csl::dtype_of<Out> ||
      ((input++->dtype() != csl::dtype_of<In>) || ...)) {
    return false;
  }
  input = operands.inputs.begin();
  const std::tuple views{input++->as<In>()...};
  const auto run = [&](auto&& where) {
    std::apply(
        [&](const auto&... in) {
          csl::transform(where, operands.outputs[0].as<Out>(), functor, in...);
        },
        views);
  };
  executor.is_stream() ? run(executor.stream()) : run(*executor.dry_run());
  return true;
}

bool try_transform(Formula formula, csl::Executor e, const Operands& o) {
  const auto normalize = [] __device__(float x, float mean, float scale) {
    return (x - mean) * scale;
  };
  switch (formula) {
    case Formula::bias_add_relu:
      return fuse<__half, __half, __half, __half>(
          e, o, [] __device__(float x, float bias, float residual) {
            return fn::Relu<>{}(x + bias + residual);
          });
    case Formula::scale_shift_mish:
      return fuse<__half, __half, __half, __half>(e, o,
                                                  [] __device__(float x, float scale, float shift) {
                                                    return fn::Mish<__half>{}(x * scale + shift);
                                                  });
    case Formula::swiglu:
      return fuse<Bfloat, Bfloat, Bfloat>(
          e, o, [] __device__(float gate, float up) { return fn::Silu<Bfloat>{}(gate)*up; });
    case Formula::geglu:
      return fuse<__half, __half, __half>(
          e, o, [] __device__(float gate, float up) { return fn::Gelu<__half>{}(gate)*up; });
    default:
      return fuse<__half, std::uint8_t, __half, __half>(e, o, normalize) ||
             fuse<__half, std::uint8_t, float, float>(e, o, normalize);
  }
}

}  // namespace

void transform_as(Formula formula, csl::Executor executor, const Operands& operands) {
  if (!try_transform(formula, executor, operands)) {
    throw csl::Error(csl::ErrorCode::unsupported, "the benchmark builds this op for other types");
  }
}

}  // namespace bench
