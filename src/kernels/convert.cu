#include "csl/ops/convert.hpp"

#include "build.cuh"
#include "copy.hpp"
#include "csl/engine/elementwise.cuh"
#include "planners.hpp"

void csl::convert(Executor executor, const AnySpan& out, const AnyView& x) {
  if (out.dtype() == x.dtype()) {
    detail::copy_as("convert", executor, out, x);
    return;
  }
  dispatch("convert", FloatTypes{}, out.dtype(), [&](auto to) {
    dispatch("convert", FloatTypes{}, x.dtype(), [&](auto from) {
      using To = typename decltype(to)::type;
      using From = typename decltype(from)::type;
      if constexpr (!std::is_same_v<To, From>) {
        detail::elementwise<detail::kBuiltTargets>(
            "convert", executor, detail::PackOp<fn::Identity, To, From>{},
            {detail::operand_of(out), detail::operand_of(x)});
      }
    });
  });
}
