#include "csl/ops/indexing.hpp"

#include "engine/core/build.cuh"
#include "engine/indexing/indexed.cuh"
#include "engine/indexing/indexed_call.hpp"

namespace csl {
namespace {

using Call = detail::IndexedCall;
using AddendTypes = decltype(FloatTypes{} + TypeList<std::int32_t, std::int64_t>{});

/// Gathers if `Addend` is void, and otherwise scatters. `kLeastBytes` is the smallest element size
/// that can occur, below which no kernel is instantiated.
template <class Addend, int kLeastBytes>
void run(const Call& call) {
  constexpr bool kGathers = std::is_void_v<Addend>;
  using Plan = detail::IndexedPlan<kGathers ? Kernel::gather : Kernel::scatter>;
  const auto work = call.validate(kGathers ? detail::kDense : detail::kTable);
  if (!work) {
    return;
  }
  const auto target = detail::find_target<detail::kBuiltBackends>(call.op, call.executor);
  detail::for_each_piece(work->geometry, [&](const auto& piece) {
    const Plan plan(piece, work->axis);
    detail::dispatch_size<detail::kChunkBytes>(piece.element_size[detail::kDense], [&](auto bytes) {
      if constexpr (bytes() >= kLeastBytes) {
        const auto launch = [&](auto in_rows) {
          using Body = detail::IndexedKernel<decltype(bytes)::value, Addend, in_rows()>;
          detail::launch<detail::kBuiltBackends>(target, Body{plan});
        };
        // Elements of a whole chunk never form misaligned rows, so that kernel is left out.
        plan.row_length > 0 ? launch(std::bool_constant<(bytes() < detail::kChunkBytes)>{})
                            : launch(std::false_type{});
      }
    });
  });
}

void scatter(const Call& call) {
  detail::dispatch_built(
      call.op, AddendTypes{}, call.table.dtype(),
      [&](auto tag) {
        using T = typename decltype(tag)::type;
        run<T, sizeof(T)>(call);
      },
      "table");
}

}  // namespace

void gather(Executor executor, const AnySpan& out, const AnyView& table, const AnyView& indices,
            Axis axis, const AnySpan& out_of_range) {
  run<void, 1>({"gather", executor, Call::Form::slices, out, table, indices, axis, out_of_range});
}

void gather_elements(Executor executor, const AnySpan& out, const AnyView& table,
                     const AnyView& indices, Axis axis, const AnySpan& out_of_range) {
  run<void, 1>(
      {"gather_elements", executor, Call::Form::elements, out, table, indices, axis, out_of_range});
}

void scatter_add(Executor executor, const AnySpan& table, const AnyView& updates,
                 const AnyView& indices, Axis axis, const AnySpan& out_of_range) {
  scatter(
      {"scatter_add", executor, Call::Form::slices, updates, table, indices, axis, out_of_range});
}

void scatter_add_elements(Executor executor, const AnySpan& table, const AnyView& updates,
                          const AnyView& indices, Axis axis, const AnySpan& out_of_range) {
  scatter({"scatter_add_elements", executor, Call::Form::elements, updates, table, indices, axis,
           out_of_range});
}

}  // namespace csl
