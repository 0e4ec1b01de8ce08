#pragma once

#include "build.cuh"
#include "csl/csl.hpp"
#include "csl/device/activations.cuh"
#include "csl/device/arithmetic.cuh"
#include "csl/engine/elementwise.cuh"
#include "planners.hpp"

namespace csl::detail {

template <class T, std::size_t>
using Each = T;

/// An op over inputs of the output's dtype, instantiated for the four float types:
///
///     FloatOp("clip", executor, out, x).run<fn::Clip>(lo, hi);
template <std::size_t Inputs>
class FloatOp {
 public:
  template <class... Views>
  FloatOp(const char* name, Executor executor, const AnySpan& out, const Views&... inputs)
      : name_(name),
        executor_(executor),
        dtype_(out.dtype()),
        operands_{operand_of(out), operand_of(inputs)...} {
    std::int64_t index = Inputs > 1 ? 0 : -1;
    (require_dtype(name, {"input", index++}, inputs.dtype(), {"output"}, dtype_), ...);
  }

  /// Runs `Functor<T>{parameters...}`, with the parameters in Wide<T>.
  template <template <class> class Functor, class... Parameters>
  void run(Parameters... parameters) const {
    dispatch(name_, FloatTypes{}, dtype_, [&](auto tag) {
      using T = typename decltype(tag)::type;
      run_as<T>(Functor<T>{static_cast<Wide<T>>(parameters)...},
                std::make_index_sequence<Inputs>{});
    });
  }

 private:
  template <class T, class Functor, std::size_t... I>
  void run_as(const Functor& functor, std::index_sequence<I...> /*inputs*/) const {
    elementwise<kBuiltTargets>(name_, executor_, PackOp<Functor, T, Each<T, I>...>{functor},
                               operands_);
  }

  const char* name_;
  Executor executor_;
  DType dtype_;
  std::array<Operand, Inputs + 1> operands_;
};

template <class... Views>
FloatOp(const char*, Executor, const AnySpan&, const Views&...) -> FloatOp<sizeof...(Views)>;

}  // namespace csl::detail
