#include "describe.hpp"

#include <iomanip>

#include "placement.hpp"

namespace bench {
namespace {

void describe_tensors(std::ostream& out, const char* key, const std::vector<TensorSpec>& tensors) {
  out << ", " << std::quoted(key) << ": [";
  const char* separator = "";
  for (const TensorSpec& tensor : tensors) {
    out << std::exchange(separator, ", ") << R"({"dtype": )" << std::quoted(to_string(tensor.dtype))
        << R"(, "shape": )" << to_string(tensor.layout.shape()) << R"(, "strides": )"
        << to_string(tensor.layout.strides()) << R"(, "offset": )" << tensor.offset << "}";
  }
  out << "]";
}

}  // namespace

void describe(std::ostream& out, const Case& spec, const Workload& work) {
  out << R"({"name": )" << std::quoted(spec.name) << R"(, "op": )" << std::quoted(spec.op)
      << R"(, "traffic": )" << work.traffic.value_or(imagine_placement(work).traffic())
      << R"(, "least": )" << work.range.from << R"(, "most": )" << work.range.to;
  describe_tensors(out, "inputs", work.inputs);
  describe_tensors(out, "outputs", work.outputs);
  out << R"(, "options": {)";
  const char* separator = "";
  for (const auto& [key, value] : spec.options) {
    out << std::exchange(separator, ", ") << std::quoted(key) << ": " << std::quoted(value);
  }
  out << "}}\n";
}

}  // namespace bench
