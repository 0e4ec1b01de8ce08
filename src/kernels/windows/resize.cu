#include "engine/windows/resize_call.hpp"
#include "engine/windows/resize_ops.cuh"
#include "engine/windows/window_kernel.cuh"

namespace csl {

void resize_nearest(Executor executor, const AnySpan& out, const AnyView& x,
                    const ResizeOptions& options) {
  const detail::WindowCall call =
      detail::resize_call("resize_nearest", executor, out, x, options, 1);
  detail::dispatch_size<8>(x.element_size(),
                           [&](auto size) { run_windows(call, detail::NearestOp<size()>{}); });
}

void resize_bilinear(Executor executor, const AnySpan& out, const AnyView& x,
                     const ResizeOptions& options) {
  const detail::WindowCall call =
      detail::resize_call("resize_bilinear", executor, out, x, options, 2);
  detail::dispatch_built(call.op, FloatTypes{}, x.dtype(), [&](auto tag) {
    run_windows(call, detail::BilinearOp<typename decltype(tag)::type>{});
  });
}

}  // namespace csl
