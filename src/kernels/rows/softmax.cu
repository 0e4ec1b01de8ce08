#include "csl/ops/softmax.hpp"

#include "engine/rows/run_rows.cuh"
#include "engine/rows/softmax_op.cuh"
#include "kernels/rows/as_chain.hpp"

namespace csl {
namespace {

template <bool kTakesLog>
void run(const char* op, Executor executor, const AnySpan& out, const AnyView& x, Axis axis,
         const AnySpan& scratch) {
  const detail::RowCall call{
      op,     executor, detail::RowCall::Result::elements,
      out,    x,        detail::resolve_axes(op, {std::int64_t{axis}}, x.rank()),
      scratch};
  if (!call.has_one_float_dtype()) {
    run_as_chain(call,
                 [&](Chain& chain) { kTakesLog ? chain.log_softmax(axis) : chain.softmax(axis); });
    return;
  }
  detail::dispatch_built(op, FloatTypes{}, x.dtype(), [&](auto tag) {
    run_rows(call, detail::SoftmaxOp<typename decltype(tag)::type, kTakesLog>{});
  });
}

}  // namespace

void softmax(Executor executor, const AnySpan& out, const AnyView& x, Axis axis,
             const AnySpan& scratch) {
  run<false>("softmax", executor, out, x, axis, scratch);
}

void log_softmax(Executor executor, const AnySpan& out, const AnyView& x, Axis axis,
                 const AnySpan& scratch) {
  run<true>("log_softmax", executor, out, x, axis, scratch);
}

}  // namespace csl
