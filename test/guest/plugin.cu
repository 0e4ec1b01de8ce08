#include "csl/transform.cuh"
#include "plugin.hpp"

namespace {

void transform_relu(csl::Executor executor, const csl::AnySpan& out, const csl::AnyView& x) {
  csl::transform(executor.stream(), out.as<float>(), csl::fn::Relu<>{}, x.as<float>());
}

}  // namespace

const Plugin* get_plugin() {
  static const Plugin kPlugin{csl::relu, transform_relu, csl::capabilities, csl::has_dtype};
  return &kPlugin;
}
