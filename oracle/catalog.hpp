#pragma once

// csl's elementwise ops by name, each with its formula and a way to call it with lists.

#include <algorithm>
#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "csl/csl.hpp"
#include "oracle/ulp_error.hpp"

namespace oracle {

struct Parameter {
  const char* key;
  double usual;
};

using Inputs = std::vector<csl::ViewOrScalar>;

struct Op {
  const char* name;
  Formula formula;
  int inputs;
  std::vector<Parameter> parameters;
  std::function<void(csl::Executor, const csl::AnySpan&, const Inputs&, const double*)> call;

  /// With `values` for its parameters, or else the usual ones, as precise as `dtype` keeps them.
  [[nodiscard]] Promise promise(csl::DType dtype, const std::vector<double>& values = {}) const {
    constexpr Formula kExact[] = {Formula::relu,  Formula::clip,      Formula::thresholded_relu,
                                  Formula::abs,   Formula::neg,       Formula::sign,
                                  Formula::floor, Formula::ceil,      Formula::round,
                                  Formula::sqrt,  Formula::reciprocal};
    Promise result{formula, std::count(std::begin(kExact), std::end(kExact), formula) > 0};
    for (std::size_t p = 0; p < parameters.size(); ++p) {
      const double value = p < values.size() ? values[p] : parameters[p].usual;
      result.parameters[p] = dtype == csl::DType::f64 ? value : static_cast<float>(value);
    }
    return result;
  }

  [[nodiscard]] bool gives_bool() const {
    return formula == Formula::isnan || formula == Formula::isinf ||
           formula == Formula::logical_not ||
           (formula >= Formula::equal && formula <= Formula::logical_xor);
  }

  /// Of one float, to a float.
  [[nodiscard]] bool is_function() const {
    return formula >= Formula::relu && formula <= Formula::atanh;
  }
};

template <class Argument>
auto argument(const Inputs& inputs, const double* parameters, std::size_t position) {
  if constexpr (!std::is_reference_v<Argument>) {
    return static_cast<Argument>(parameters[position - inputs.size()]);
  } else if constexpr (std::is_same_v<Argument, const csl::ViewOrScalar&>) {
    return inputs[position];
  } else if (const csl::AnyView* view = inputs[position].view()) {
    return *view;
  } else {
    throw csl::Error(csl::ErrorCode::invalid_argument, "this op takes no number as an input");
  }
}

template <class... Arguments, std::size_t... I>
auto with_lists(void (*function)(csl::Executor, const csl::AnySpan&, Arguments...),
                std::index_sequence<I...> /*positions*/) {
  return [=](csl::Executor executor, const csl::AnySpan& out, const Inputs& inputs,
             const double* parameters) {
    function(executor, out, argument<Arguments>(inputs, parameters, I)...);
  };
}

/// For a function whose arguments are inputs, then parameters.
template <class... Arguments>
Op make_op(const char* name, Formula formula,
           void (*function)(csl::Executor, const csl::AnySpan&, Arguments...),
           std::vector<Parameter> parameters = {}) {
  return {name, formula, (0 + ... + std::is_reference_v<Arguments>), std::move(parameters),
          with_lists(function, std::index_sequence_for<Arguments...>{})};
}

#define ORACLE_OP(name) make_op(#name, Formula::name, csl::name)
#define ORACLE_OP_WITH(name, ...) make_op(#name, Formula::name, csl::name, {__VA_ARGS__})

inline const std::vector<Op>& catalog() {
  using Prelu =
      void (*)(csl::Executor, const csl::AnySpan&, const csl::AnyView&, const csl::AnyView&);
  static const std::vector<Op> kOps = {
      // clang-format off
      ORACLE_OP(relu), ORACLE_OP_WITH(leaky_relu, {"slope", 0.01}), ORACLE_OP_WITH(clip, {"lo", 0}, {"hi", 6}),
      ORACLE_OP_WITH(thresholded_relu, {"alpha", 1}), ORACLE_OP_WITH(shrink, {"lambda", 0.5}, {"bias", 0.25}),
      ORACLE_OP_WITH(hardsigmoid, {"alpha", 0.2}, {"beta", 0.5}), ORACLE_OP(hardswish), ORACLE_OP(softsign),
      ORACLE_OP(sigmoid), ORACLE_OP(tanh), ORACLE_OP(silu), ORACLE_OP(gelu), ORACLE_OP(gelu_tanh),
      ORACLE_OP(softplus), ORACLE_OP(mish), ORACLE_OP_WITH(elu, {"alpha", 1}), ORACLE_OP_WITH(celu, {"alpha", 1.5}),
      ORACLE_OP_WITH(selu, {"alpha", csl::kSeluAlpha}, {"gamma", csl::kSeluGamma}),
      ORACLE_OP(abs), ORACLE_OP(neg), ORACLE_OP(sign), ORACLE_OP(floor), ORACLE_OP(ceil), ORACLE_OP(round),
      ORACLE_OP(sqrt), ORACLE_OP(rsqrt), ORACLE_OP(reciprocal), ORACLE_OP(log), ORACLE_OP(erf),
      ORACLE_OP_WITH(power, {"exp", 0.75}, {"scale", 1}, {"shift", 0}), ORACLE_OP_WITH(exp, {"scale", 1}, {"shift", 0}),
      ORACLE_OP(sin), ORACLE_OP(cos), ORACLE_OP(tan), ORACLE_OP(asin), ORACLE_OP(acos), ORACLE_OP(atan),
      ORACLE_OP(sinh), ORACLE_OP(cosh), ORACLE_OP(asinh), ORACLE_OP(acosh), ORACLE_OP(atanh),
      ORACLE_OP(isnan), ORACLE_OP_WITH(isinf, {"negative", 1}, {"positive", 1}),
      make_op("prelu", Formula::prelu, static_cast<Prelu>(csl::prelu)),
      ORACLE_OP(add), ORACLE_OP(sub), ORACLE_OP(mul), ORACLE_OP(div), ORACLE_OP(max), ORACLE_OP(min),
      ORACLE_OP(pow), ORACLE_OP(mod), ORACLE_OP(fmod),
      make_op("sum_coeff", Formula::axpby, csl::axpby, {{"a", 0.75}, {"b", -1.5}}),
      ORACLE_OP(equal), ORACLE_OP(not_equal), ORACLE_OP(less), ORACLE_OP(less_equal), ORACLE_OP(greater),
      ORACLE_OP(greater_equal), ORACLE_OP(logical_and), ORACLE_OP(logical_or), ORACLE_OP(logical_xor),
      ORACLE_OP(logical_not), ORACLE_OP(bitwise_and), ORACLE_OP(bitwise_or), ORACLE_OP(bitwise_xor),
      ORACLE_OP(bitwise_not), ORACLE_OP(shift_left), ORACLE_OP(shift_right), ORACLE_OP(where),
      make_op("copy", Formula::identity, csl::copy), make_op("convert", Formula::identity, csl::convert)};
  // clang-format on
  return kOps;
}

inline const Op& op_named(std::string_view name) {
  const std::vector<Op>& ops = catalog();
  return ops.at(std::ranges::find_if(ops, [&](const Op& op) { return op.name == name; }) -
                ops.begin());
}

#undef ORACLE_OP
#undef ORACLE_OP_WITH

}  // namespace oracle
