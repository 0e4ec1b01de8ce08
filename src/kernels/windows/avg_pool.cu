#include "engine/windows/pool_call.hpp"
#include "engine/windows/pool_ops.cuh"
#include "engine/windows/window_kernel.cuh"

void csl::avg_pool(Executor executor, const AnySpan& out, const AnyView& x,
                   const PoolWindow& window, bool counts_padding) {
  const detail::WindowCall call = detail::pool_call("avg_pool", executor, out, x, window);
  // The input coordinates that count towards a mean's divisor.
  const auto counted = [&](const detail::WindowAxis& axis, int side) {
    return counts_padding ? detail::Interval{axis.origin.whole,
                                             axis.extent + static_cast<int>(window.pad_after[side])}
                          : detail::Interval{0, axis.extent};
  };
  detail::dispatch_built(call.op, FloatTypes{}, x.dtype(), [&](auto tag) {
    run_windows(call, detail::AveragePoolOp<typename decltype(tag)::type>{counted(call.x, 1),
                                                                          counted(call.y, 0)});
  });
}
