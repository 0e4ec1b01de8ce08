#pragma once

// csl::transform_rows: the row chain kernel with your own functors. It is header-only and needs
// nvcc; link csl::headers.

#include <cstdint>
#include <type_traits>
#include <utility>

// IWYU pragma: begin_exports
#include "csl/device/functors.cuh"
#include "csl/runtime/stream.hpp"
#include "csl/runtime/tensor.hpp"
// IWYU pragma: end_exports

#include "csl/engine/rows/functor_call.hpp"
#include "csl/engine/rows/functor_program.cuh"

namespace csl {

/// A whole row op, as RowReductions::map() and result() return it.
template <class Reductions, class Last, bool kReduces>
struct RowOp {
  Dims axes;
  Reductions reductions;
  Last last;
};

/// The reductions of a row op so far. over_axes() starts them.
template <class Reductions>
struct RowReductions {
  Dims axes;
  Reductions reductions;

  /// Adds a total: the `combine` of `term(inputs..., earlier totals...)` over the row. `combine`
  /// must be commutative and associative, and `identity` must leave its other argument unchanged.
  template <class Combine, class Term>
  [[nodiscard]] auto reduce(double identity, Combine combine, Term term) const {
    using Longer = detail::Reduction<Reductions, Combine, Term>;
    return RowReductions<Longer>{axes, {reductions, identity, std::move(combine), std::move(term)}};
  }

  template <class Term>
  [[nodiscard]] auto sum(Term term) const {
    return reduce(0, detail::Plus{}, std::move(term));
  }

  /// Ends the op: each element of the output is `functor(inputs..., totals...)`.
  template <class Functor>
  [[nodiscard]] RowOp<Reductions, Functor, false> map(Functor functor) const {
    return {axes, reductions, std::move(functor)};
  }

  /// Ends it as a reduction: each row gives `functor(totals...)`.
  template <class Functor>
  [[nodiscard]] RowOp<Reductions, Functor, true> result(Functor functor) const {
    return {axes, reductions, std::move(functor)};
  }
};

/// Starts a row op over `axes`, or over all axes if that is empty.
inline RowReductions<detail::NoReduction> over_axes(const Dims& axes) { return {axes, {}}; }

/// Runs a row op as one kernel.
///
/// `out` and the inputs are typed spans, views or tensors, of any layouts and of any dtypes but
/// i64. Later inputs broadcast to the first. The functors work in float, or in double if any tensor
/// is f64 or i32. They are also called on arbitrary values, whose results are dropped, so they must
/// have no side effects and must not index memory by a value. They must be callable where they run,
/// as for csl::transform.
template <class Where, class Output, class Reductions, class Last, bool kReduces, class... Inputs>
static void transform_rows(Where&& executor, Output&& out,
                           const RowOp<Reductions, Last, kReduces>& op, const Inputs&... inputs) {
  using Out = typename std::decay_t<Output>::value_type;
  static_assert(!std::is_void_v<Out> && !(std::is_void_v<typename Inputs::value_type> || ...),
                "csl::transform_rows needs typed views: use any.as<T>()");
  static_assert(Reductions::kCount > 0, "a row op needs a reduction; see csl::transform");
  static_assert(sizeof...(Inputs) >= 1 && sizeof...(Inputs) <= Chain::kMaxInputs);
  using Types = TypeList<Out, typename Inputs::value_type...>;
  static_assert(!detail::is_among(Types{}, DType::i64), "a double would round i64; convert it");
  using Value = std::conditional_t<detail::is_among(Types{}, DType::f64) ||
                                       detail::is_among(Types{}, DType::i32),
                                   double, float>;
  constexpr detail::Backends kBackends = detail::backends_of<Where>();
  const auto reductions = op.reductions.template on<kBackends>();
  using Program = detail::FunctorProgram<std::decay_t<decltype(reductions)>,
                                         detail::CallableOn<kBackends, Last>, kReduces, Out,
                                         typename Inputs::value_type...>;

  const TensorSpan<Out> written = out;
  detail::ChainWork work = detail::admit_functor_call(
      executor, written, op.axes, kReduces, {TensorView<typename Inputs::value_type>(inputs)...});
  work.value_bytes = sizeof(Value);
  work.row_steps = Reductions::kCount;
  work.reductions = Reductions::kCount;
  if (!written.empty()) {
    detail::run_functors<kBackends, Value>(executor, work, Program{reductions, {op.last}});
  }
}

}  // namespace csl
