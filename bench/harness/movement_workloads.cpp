#include <stdexcept>

#include "workload.hpp"

namespace bench {
namespace {

using csl::Dims;
using csl::Executor;

const Dims& input_shape(const Case& spec) { return spec.inputs[0].layout.shape(); }

Dims per_axis(const Case& spec, const char* key) {
  const Dims values = spec.integers(key);
  csl::detail::require_one_per_axis(spec.op.c_str(), key, values, input_shape(spec));
  return values;
}

int axis_of(const Case& spec) {
  return csl::detail::resolve_axis(spec.op.c_str(), spec.integer("axis"), input_shape(spec).size());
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

}  // namespace

Recipes movement_recipes() {
  return {
      {"fill", {1, {"value"}, make_fill}},
      {"permute", {1, {"perm"}, make_permute}},
      {"concat", {0, {"axis"}, make_concat}},
      {"split", {1, {"axis", "sizes"}, make_split}},
      {"pad", {1, {"before", "after", "mode"}, make_pad}},
      {"tile", {1, {"reps"}, make_repetition}},
      {"repeat", {1, {"reps"}, make_repetition}},
  };
}

}  // namespace bench
