#include <stdexcept>

#include "fused.hpp"
#include "oracle/catalog.hpp"
#include "workload.hpp"

namespace bench {
namespace {

using csl::AnyView;
using csl::Executor;

/// Inputs after the first get the type `later`.
Workload broadcasting(const Case& spec, Formula formula, csl::DType later) {
  csl::Dims shape;
  for (const TensorSpec& input : spec.inputs) {
    shape = csl::broadcast_shape(shape, input.layout.shape());
  }
  Workload work = with_outputs(spec, {shape});
  work.expected.formula = formula;
  for (std::size_t i = 1; i < work.inputs.size(); ++i) {
    work.inputs[i].dtype = later;
  }
  return work;
}

Workload make_plain(const oracle::Op& op, const Case& spec) {
  Workload work =
      broadcasting(spec, op.formula, op.gives_bool() ? spec.input_type : spec.output_type);
  for (std::size_t p = 0; p < op.parameters.size(); ++p) {
    work.expected.parameters[p] = spec.number(op.parameters[p].key, op.parameters[p].usual);
  }
  work.expected.later_inputs[0] = spec.number("number", 0);
  // The list is kept between calls, so that timing the CPU counts no allocation of the benchmark's.
  work.call = [&op, expected = work.expected, inputs = oracle::Inputs()](
                  Executor executor, const Operands& o) mutable {
    inputs.assign(o.inputs.begin(), o.inputs.end());
    if (static_cast<int>(inputs.size()) < op.inputs) {
      inputs.emplace_back(expected.later_inputs[0]);
    }
    op.call(executor, o.outputs[0], inputs, expected.parameters);
  };
  return work;
}

/// Inputs are x alone, for scale= and zero=, or also scales and perhaps zero points, shaped to
/// broadcast.
template <bool kQuantizes>
Workload make_quantization(const Case& spec) {
  Workload work = broadcasting(spec, kQuantizes ? Formula::quantize : Formula::dequantize,
                               spec.dtype("with", csl::DType::f32));
  if (work.inputs.size() > 3) {
    throw std::runtime_error(spec.op + " takes up to 3 inputs");
  }
  if (work.inputs.size() == 3) {
    work.inputs[2].dtype = kQuantizes ? spec.output_type : spec.input_type;
  }
  if (work.inputs.size() > 1) {
    work.expected.parameters[0] = oracle::significand_bits(work.inputs[1].dtype);
  }
  const double scale = work.expected.later_inputs[0] = spec.number("scale", 0.03);
  const double zero = work.expected.later_inputs[1] =
      work.inputs.size() == 1 ? spec.number("zero", 0) : 0;
  work.call = [=, axis = spec.integer("axis", 1)](Executor executor, const Operands& o) {
    const auto call = [&](const auto&... arguments) {
      kQuantizes ? csl::quantize(executor, o.outputs[0], o.inputs[0], arguments...)
                 : csl::dequantize(executor, o.outputs[0], o.inputs[0], arguments...);
    };
    const auto flat = [&](int i) { return o.inputs[i].reshaped({-1}); };
    if (o.inputs.size() == 1) {
      call(scale, zero);
    } else {
      o.inputs.size() == 2 ? call(flat(1), axis) : call(flat(1), flat(2), axis);
    }
  };
  return work;
}

using AddSteps = void (*)(csl::Chain&, const std::vector<AnyView>&);

Recipe fused(int inputs, Formula formula, AddSteps add_steps) {
  return {inputs, {"via", "with"}, [=](const Case& spec) {
            Workload work = broadcasting(spec, formula, spec.dtype("with", spec.output_type));
            if (!spec.options.contains("via")) {
              work.call = [=](Executor executor, const Operands& o) {
                transform_as(formula, executor, o);
              };
            } else if (spec.word("via") == "chain") {
              work.call = [=](Executor executor, const Operands& o) {
                csl::Chain chain(o.inputs[0]);
                add_steps(chain, o.inputs);
                csl::evaluate(executor, o.outputs[0], chain);
              };
            } else {
              throw std::runtime_error("via= is not chain");
            }
            return work;
          }};
}

}  // namespace

Recipes elementwise_recipes() {
  const std::vector<std::string> quantization_keys = {"with", "scale", "zero", "axis"};
  Recipes recipes = {
      {"quantize", {0, quantization_keys, make_quantization<true>}},
      {"dequantize", {0, quantization_keys, make_quantization<false>}},
      {"bias_add_relu",
       fused(3, Formula::bias_add_relu, [](auto& c, auto& in) { c.add(in[1]).add(in[2]).relu(); })},
      {"scale_shift_mish", fused(3, Formula::scale_shift_mish,
                                 [](auto& c, auto& in) { c.mul(in[1]).add(in[2]).mish(); })},
      {"swiglu", fused(2, Formula::swiglu, [](auto& c, auto& in) { c.silu().mul(in[1]); })},
      {"geglu", fused(2, Formula::geglu, [](auto& c, auto& in) { c.gelu().mul(in[1]); })},
      {"normalize",
       fused(3, Formula::normalize, [](auto& c, auto& in) { c.sub(in[1]).mul(in[2]); })}};
  for (const oracle::Op& op : oracle::catalog()) {
    Recipe& recipe = recipes[op.name] = {
        op.inputs, {}, [&op](const Case& spec) { return make_plain(op, spec); }};
    for (const oracle::Parameter& parameter : op.parameters) {
      recipe.keys.emplace_back(parameter.key);
    }
    if (op.inputs == 2) {
      recipe.keys.emplace_back("number");
    }
  }
  return recipes;
}

}  // namespace bench
