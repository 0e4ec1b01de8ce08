#include "workload.hpp"

#include <algorithm>
#include <map>
#include <stdexcept>
#include <string>

#include "fused.hpp"

namespace bench {
namespace {

using csl::Dims;
using csl::Executor;

struct Op {
  int inputs;  ///< 0 for any number.
  std::vector<std::string> keys;
  std::function<Workload(const Case&)> make;
};

/// A workload with the case's inputs and outputs of these shapes.
Workload with_outputs(const Case& spec, const std::vector<Dims>& shapes) {
  Workload work;
  work.inputs = spec.inputs;
  const int offset = spec.integer("out", 0);
  if (offset < 0) {
    throw std::runtime_error("out= is negative");
  }
  for (const Dims& shape : shapes) {
    const bool strided = spec.options.count("out_strides") != 0;
    work.outputs.push_back(
        {strided ? csl::Layout(shape, spec.integers("out_strides")) : csl::Layout(shape), offset});
  }
  return work;
}

const Dims& input_shape(const Case& spec) { return spec.inputs[0].layout.shape(); }

Dims per_axis(const Case& spec, const char* key) {
  const Dims values = spec.integers(key);
  csl::detail::require_one_per_axis(spec.op.c_str(), key, values, input_shape(spec));
  return values;
}

int axis_of(const Case& spec) {
  return csl::detail::resolve_axis(spec.op.c_str(), spec.integer("axis"), input_shape(spec).size());
}

struct Parameter {
  const char* key;
  std::optional<double> fallback;
};

template <class... Arguments, std::size_t... I, std::size_t... P>
Call bind_call(void (*function)(Executor, const csl::AnySpan&, Arguments...),
               const Expectation& expected, std::index_sequence<I...> /*inputs*/,
               std::index_sequence<P...> /*parameters*/) {
  return [=](Executor executor, const Operands& operands) {
    function(executor, operands.outputs[0], operands.inputs[I]..., expected.parameters[P]...);
  };
}

/// An op whose arguments are broadcast inputs, then numbers.
template <class... Arguments>
Op elementwise(void (*function)(Executor, const csl::AnySpan&, Arguments...), Formula formula,
               const std::vector<Parameter>& parameters = {}) {
  constexpr std::size_t kParameters = (0 + ... + std::is_same_v<Arguments, double>);
  constexpr std::size_t kInputs = sizeof...(Arguments) - kParameters;
  Op op{kInputs, {}, [=](const Case& spec) {
          Dims shape;
          for (const TensorSpec& input : spec.inputs) {
            shape = csl::broadcast_shape(shape, input.layout.shape());
          }
          Workload work = with_outputs(spec, {shape});
          work.expected.formula = formula;
          for (std::size_t p = 0; p < parameters.size(); ++p) {
            work.expected.parameters[p] = spec.number(parameters[p].key, parameters[p].fallback);
          }
          work.call = bind_call(function, work.expected, std::make_index_sequence<kInputs>{},
                                std::make_index_sequence<kParameters>{});
          return work;
        }};
  for (const Parameter& parameter : parameters) {
    op.keys.emplace_back(parameter.key);
  }
  return op;
}

Workload make_fill(const Case& spec) {
  Workload work;
  work.outputs = spec.inputs;
  work.expected.formula = Formula::constant;
  const double value = work.expected.parameters[0] = spec.number("value", 1.5);
  work.call = [=](Executor executor, const Operands& o) {
    csl::fill(executor, o.outputs[0], value);
  };
  return work;
}

Workload make_permute(const Case& spec) {
  const Dims order = per_axis(spec, "perm");
  Workload work = with_outputs(
      spec, {csl::TensorView<char>(nullptr, input_shape(spec)).permuted(order).shape()});
  work.call = [=](Executor executor, const Operands& o) {
    if (o.outputs[0].dtype() == o.inputs[0].dtype()) {
      csl::permute(executor, o.outputs[0], o.inputs[0], order);
    } else {
      csl::convert(executor, o.outputs[0], o.inputs[0].permuted(order));
    }
  };
  work.checks = [=](const Operands& o) {
    return std::vector<Operands>{{o.outputs, {o.inputs[0].permuted(order)}}};
  };
  return work;
}

/// The windows of `whole` that `parts` stand for.
template <class Whole, class Part>
std::vector<Whole> windows(const Whole& whole, const std::vector<Part>& parts, int axis) {
  std::vector<Whole> result;
  std::int64_t start = 0;
  for (const Part& part : parts) {
    result.push_back(whole.sliced(axis, start, start + part.shape()[axis]));
    start += part.shape()[axis];
  }
  return result;
}

std::vector<Operands> pair_up(const Operands& operands) {
  std::vector<Operands> pairs(operands.inputs.size());
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    pairs[i] = {{operands.outputs[i]}, {operands.inputs[i]}};
  }
  return pairs;
}

Workload make_concat(const Case& spec) {
  const int axis = axis_of(spec);
  Dims shape = input_shape(spec);
  shape[axis] = 0;
  for (const TensorSpec& input : spec.inputs) {
    shape[axis] += input.layout.shape()[axis];
  }
  Workload work = with_outputs(spec, {shape});
  work.call = [=](Executor e, const Operands& o) { csl::concat(e, o.outputs[0], o.inputs, axis); };
  work.checks = [=](const Operands& o) {
    return pair_up({windows(o.outputs[0], o.inputs, axis), o.inputs});
  };
  return work;
}

Workload make_split(const Case& spec) {
  const int axis = axis_of(spec);
  std::vector<Dims> shapes;
  for (const std::int64_t size : spec.integers("sizes")) {
    shapes.emplace_back(input_shape(spec))[axis] = size;
  }
  Workload work = with_outputs(spec, shapes);
  work.call = [=](Executor e, const Operands& o) { csl::split(e, o.outputs, o.inputs[0], axis); };
  work.checks = [=](const Operands& o) {
    return pair_up({o.outputs, windows(o.inputs[0], o.outputs, axis)});
  };
  return work;
}

Workload make_pad(const Case& spec) {
  static const std::map<std::string, csl::PadMode> kModes = {{"constant", csl::PadMode::constant},
                                                             {"edge", csl::PadMode::edge},
                                                             {"reflect", csl::PadMode::reflect},
                                                             {"wrap", csl::PadMode::wrap}};
  const auto mode = kModes.find(spec.word("mode"));
  if (mode == kModes.end()) {
    throw std::runtime_error("mode= is not constant, edge, reflect or wrap");
  }
  const Dims before = per_axis(spec, "before");
  const Dims after = per_axis(spec, "after");
  Dims shape = input_shape(spec);
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (before[axis] < 0 || after[axis] < 0) {
      throw std::runtime_error("before= or after= is negative");
    }
    shape[axis] += before[axis] + after[axis];
  }
  Workload work = with_outputs(spec, {shape});
  work.expected = {Formula::pad, {1}, before, mode->second};
  work.call = [=](Executor executor, const Operands& o) {
    csl::pad(executor, o.outputs[0], o.inputs[0], before, after, mode->second, 1);
  };
  return work;
}

Workload make_repetition(const Case& spec) {
  const Dims repeats = per_axis(spec, "reps");
  Dims shape = input_shape(spec);
  for (int axis = 0; axis < shape.size(); ++axis) {
    shape[axis] *= repeats[axis];
  }
  const bool tiles = spec.op == "tile";
  Workload work = with_outputs(spec, {shape});
  work.expected = {tiles ? Formula::pad : Formula::repeat,
                   {},
                   tiles ? Dims::filled(shape.size(), 0) : repeats,
                   csl::PadMode::wrap};
  work.call = [=](Executor executor, const Operands& o) {
    (tiles ? csl::tile : csl::repeat)(executor, o.outputs[0], o.inputs[0], repeats);
  };
  return work;
}

const std::map<std::string, Op>& ops() {
  using Binary = void (*)(Executor, const csl::AnySpan&, const csl::AnyView&, const csl::AnyView&);
  static const std::map<std::string, Op> kOps = {
      {"relu", elementwise(csl::relu, Formula::relu)},
      {"leaky_relu", elementwise(csl::leaky_relu, Formula::leaky_relu, {{"slope", 0.01}})},
      {"prelu", elementwise(static_cast<Binary>(csl::prelu), Formula::prelu)},
      {"clip", elementwise(csl::clip, Formula::clip, {{"lo", 0}, {"hi", 6}})},
      {"abs", elementwise(csl::abs, Formula::abs)},
      {"tanh", elementwise(csl::tanh, Formula::tanh)},
      {"sigmoid", elementwise(csl::sigmoid, Formula::sigmoid)},
      {"elu", elementwise(csl::elu, Formula::elu, {{"alpha", 1}})},
      {"softplus", elementwise(csl::softplus, Formula::softplus)},
      {"power", elementwise(csl::power, Formula::power, {{"exp", {}}, {"scale", 1}, {"shift", 0}})},
      {"add", elementwise(csl::add, Formula::add)},
      {"sub", elementwise(csl::sub, Formula::sub)},
      {"mul", elementwise(csl::mul, Formula::mul)},
      {"div", elementwise(csl::div, Formula::div)},
      {"max", elementwise(csl::max, Formula::max)},
      {"min", elementwise(csl::min, Formula::min)},
      {"sum_coeff", elementwise(csl::axpby, Formula::axpby, {{"a", {}}, {"b", {}}})},
      {"copy", elementwise(csl::copy, Formula::identity)},
      {"convert", elementwise(csl::convert, Formula::identity)},
      {"bias_add_relu", elementwise(bias_add_relu, Formula::bias_add_relu)},
      {"swiglu", elementwise(swiglu, Formula::swiglu)},
      {"normalize", elementwise(normalize, Formula::normalize)},
      {"fill", {1, {"value"}, make_fill}},
      {"permute", {1, {"perm"}, make_permute}},
      {"concat", {0, {"axis"}, make_concat}},
      {"split", {1, {"axis", "sizes"}, make_split}},
      {"pad", {1, {"before", "after", "mode"}, make_pad}},
      {"tile", {1, {"reps"}, make_repetition}},
      {"repeat", {1, {"reps"}, make_repetition}},
  };
  return kOps;
}

}  // namespace

std::optional<Workload> make_workload(const Case& spec) {
  const auto found = ops().find(spec.op);
  if (found == ops().end()) {
    return std::nullopt;
  }
  const Op& op = found->second;
  if (op.inputs != 0 && spec.inputs.size() != static_cast<std::size_t>(op.inputs)) {
    throw std::runtime_error(
        csl::detail::text(spec.op, " takes ", op.inputs, " input(s), not ", spec.inputs.size()));
  }
  for (const auto& [key, value] : spec.options) {
    const bool places_output = (key == "out" || key == "out_strides") && spec.op != "fill";
    if (!places_output && std::find(op.keys.begin(), op.keys.end(), key) == op.keys.end()) {
      throw std::runtime_error(spec.op + " takes no " + key + "=");
    }
  }
  return op.make(spec);
}

}  // namespace bench
