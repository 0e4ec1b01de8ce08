#include "workload.hpp"

#include <algorithm>
#include <stdexcept>

namespace bench {
namespace {

void store_channels_last(TensorSpec& tensor) {
  csl::Dims shape = tensor.layout.shape();
  shape.push_back(shape[csl::detail::resolve_axis("layout", 1, shape.size())]);
  shape.erase(1);
  csl::Dims strides = csl::Layout(shape).strides();
  strides.erase(shape.size() - 1);
  strides.insert(1, 1);
  tensor.layout = {tensor.layout.shape(), strides};
}

}  // namespace

Workload with_outputs(const Case& spec, const std::vector<csl::Dims>& shapes) {
  Workload work;
  work.inputs = spec.inputs;
  const int offset = spec.integer("out", 0);
  if (offset < 0) {
    throw std::runtime_error("out= is negative");
  }
  for (const csl::Dims& shape : shapes) {
    const bool strided = spec.options.contains("out_strides");
    work.outputs.push_back(
        {strided ? csl::Layout(shape, spec.integers("out_strides")) : csl::Layout(shape), offset,
         spec.output_type});
  }
  if (spec.options.contains("layout")) {
    if (spec.word("layout") != "nhwc") {
      throw std::runtime_error("layout= takes only nhwc");
    }
    store_channels_last(work.inputs[0]);
    std::ranges::for_each(work.outputs, store_channels_last);
  }
  return work;
}

std::optional<Workload> make_workload(const Case& spec) {
  static const Recipes kRecipes = [] {
    Recipes all = elementwise_recipes();
    all.merge(chain_recipes());
    all.merge(indexing_recipes());
    all.merge(movement_recipes());
    all.merge(row_recipes());
    all.merge(window_recipes());
    return all;
  }();
  const auto found = kRecipes.find(spec.op);
  if (found == kRecipes.end()) {
    return std::nullopt;
  }
  const Recipe& op = found->second;
  if (op.inputs != 0 &&
      spec.inputs.size() + spec.options.count("number") != static_cast<std::size_t>(op.inputs)) {
    throw std::runtime_error(
        csl::detail::text(spec.op, " takes ", op.inputs, " input(s), not ", spec.inputs.size()));
  }
  for (const auto& [key, value] : spec.options) {
    const bool places_output = (key == "out" || key == "out_strides") && spec.op != "fill";
    if (!places_output && key != "from" && key != "to" && !std::ranges::contains(op.keys, key)) {
      throw std::runtime_error(spec.op + " takes no " + key + "=");
    }
  }
  Workload work = op.make(spec);
  const Range usual = spec.input_type == csl::DType::u8 ? Range{0, 256} : Range{-4, 4};
  work.range = {spec.number("from", usual.from), spec.number("to", usual.to)};
  return work;
}

}  // namespace bench
