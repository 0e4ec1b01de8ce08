// The functions of csl.h that are not ops.

#include <algorithm>

#include "call.hpp"
#include "csl/interop/dlpack.hpp"

using csl::c::Call;
using csl::c::guard;

const char* csl_version() { return CSL_VERSION; }

csl_status csl_chain_create(csl_chain** chain, const DLTensor* x) {
  return guard("chain_create", [&](const Call& call) {
    call.required("chain", chain) = nullptr;
    const csl::AnyView first = call.tensor("x", x);
    *chain = new csl_chain{csl::Chain(first), {x->device}};
  });
}

void csl_chain_destroy(csl_chain* chain) { delete chain; }

csl_status csl_pooled_shape(int64_t* shape, const DLTensor* x, const csl_pool_window* window) {
  return guard("pooled_shape", [&](const Call& call) {
    const csl::Dims pooled =
        csl::pooled_shape(call.tensor("x", x).shape(), call.window("window", window));
    std::ranges::copy(pooled, &call.required("shape", shape));
  });
}

int csl_device_count() { return csl::device_count(); }

csl_status csl_get_capabilities(csl_capabilities* capabilities, int device) {
  return guard("get_capabilities", [&](const Call& call) {
    csl_capabilities& answer = call.required("capabilities", capabilities);
    const csl::Capabilities gpu = csl::capabilities(device);
    answer = {gpu.compute_capability, gpu.code_capability,
              gpu.has_native_arithmetic(csl::DType::f16),
              gpu.has_native_arithmetic(csl::DType::bf16)};
  });
}

bool csl_has_dtype(DLDataType dtype) {
  const auto known = csl::detail::find_dlpack_dtype(dtype, csl::AllTypes{});
  return known && csl::has_dtype(*known);
}

bool csl_has_host_executor() { return csl::has_host_executor(); }
