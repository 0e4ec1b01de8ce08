#include "engine/core/arguments.hpp"
#include "engine/windows/pool_call.hpp"
#include "engine/windows/pool_ops.cuh"
#include "engine/windows/window_kernel.cuh"

namespace csl {

void max_pool(Executor executor, const AnySpan& out, const AnyView& x, const PoolWindow& window) {
  const detail::WindowCall call = detail::pool_call("max_pool", executor, out, x, window);
  detail::dispatch_built(call.op, FloatTypes{}, x.dtype(), [&](auto tag) {
    run_windows(call, detail::MaxPoolOp<typename decltype(tag)::type>{});
  });
}

void max_pool(Executor executor, const AnySpan& out, const AnySpan& indices, const AnyView& x,
              const PoolWindow& window) {
  detail::WindowCall call = detail::pool_call("max_pool", executor, out, x, window);
  call.indices = &indices;
  detail::require_index_dtype(call.op, "index tensor", indices.dtype(), x.size());
  detail::require_coordinate(call.op, "with indices, height times width",
                             std::int64_t{call.y.extent} * call.x.extent, 0);
  if (indices.shape() != out.shape()) {
    detail::fail(ErrorCode::shape_mismatch, call.op, "the index tensor has shape ", indices.shape(),
                 " but the output has ", out.shape());
  }
  detail::dispatch_built(call.op, FloatTypes{}, x.dtype(), [&](auto tag) {
    run_windows(call, detail::IndexedMaxPoolOp<typename decltype(tag)::type>{indices.dtype() ==
                                                                             DType::i64});
  });
}

}  // namespace csl
