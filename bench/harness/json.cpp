#include "json.hpp"

#include <nlohmann/json.hpp>

#include "placement.hpp"

namespace bench {
namespace {

using Json = nlohmann::ordered_json;

Json describe_tensors(const std::vector<TensorSpec>& tensors) {
  const auto list = [](const csl::Dims& dims) { return std::vector(dims.begin(), dims.end()); };
  Json all = Json::array();
  for (const TensorSpec& tensor : tensors) {
    all.push_back({{"dtype", to_string(tensor.dtype)},
                   {"shape", list(tensor.layout.shape())},
                   {"strides", list(tensor.layout.strides())},
                   {"offset", tensor.offset}});
  }
  return all;
}

}  // namespace

void describe(std::ostream& out, const Case& spec, const Workload& work) {
  out << Json{{"name", spec.name},
              {"op", spec.op},
              {"traffic", work.traffic.value_or(imagine_placement(work).traffic())},
              {"least", work.range.from},
              {"most", work.range.to},
              {"inputs", describe_tensors(work.inputs)},
              {"outputs", describe_tensors(work.outputs)},
              {"options", spec.options}}
      << '\n';
}

void write_json_line(std::ostream& out, const Result& result) {
  const Measurement& m = result.measured;
  Json line{{"name", result.spec->name}, {"bytes", m.bytes}, {"floor", m.floor}, {"csl", m.csl}};
  if (m.cub) {
    line["cub"] = *m.cub;
  }
  if (m.thrust) {
    line["thrust"] = *m.thrust;
  }
  line["correct"] = m.wrong == 0;
  out << line << '\n';
}

}  // namespace bench
