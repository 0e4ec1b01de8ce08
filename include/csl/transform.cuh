#pragma once

// csl::transform: the elementwise engine with your own functor. It is header-only and needs nvcc;
// link csl::headers.

#include <type_traits>
#include <utility>

// IWYU pragma: begin_exports
#include "csl/device/functors.cuh"
#include "csl/device/pack.cuh"
#include "csl/device/strided_range.cuh"
#include "csl/runtime/stream.hpp"
#include "csl/runtime/tensor.hpp"
// IWYU pragma: end_exports

#include "csl/engine/core/user_functor.cuh"
#include "csl/engine/elementwise/elementwise.cuh"

namespace csl {

/// Writes `functor(inputs...)` to each element of `out`, in one kernel.
///
/// `out` and the inputs are typed spans, views or tensors, of any layouts and of mixed types whose
/// size is 1, 2, 4, 8 or 16 bytes. Inputs broadcast to the shape of `out`. The functor gets them as
/// Wide<T>, and its result is stored by numeric_cast. It may be called more than once for an
/// element, so it must have no side effects.
///
/// The functor must be callable where it runs: on the device for a stream, on the host for
/// csl::host, and on both for a csl::Executor, which could be either.
template <class Where, class Output, class Functor, class... Inputs>
static void transform(Where&& executor, Output&& out, Functor functor, const Inputs&... inputs) {
  using Out = typename std::decay_t<Output>::value_type;
  static_assert(!std::is_void_v<Out> && !(std::is_void_v<typename Inputs::value_type> || ...),
                "csl::transform needs typed views: use any.as<T>()");
  constexpr detail::Backends kBackends = detail::backends_of<Where>();
  using Callable = detail::CallableOn<kBackends, Functor>;
  const TensorSpan<Out> target = out;
  detail::elementwise<kBackends>(
      "transform", executor,
      detail::PackOp<Callable, Out, typename Inputs::value_type...>(Callable{std::move(functor)}),
      {detail::operand_of(target),
       detail::operand_of(TensorView<typename Inputs::value_type>(inputs))...});
}

}  // namespace csl
