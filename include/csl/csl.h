#pragma once

// The C API: every compiled op, over DLPack tensors. C99; link csl::csl or csl::shared.

// IWYU pragma: begin_exports
#include "csl/c/ops.h"
#include "csl/c/types.h"
// IWYU pragma: end_exports

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(modernize-*): this is C.

/// The message of the calling thread's last failed call, valid until its next one; "" before any.
const char* csl_last_error(void);

/// Such as "0.2.0".
const char* csl_version(void);

/// Starts a chain from `x`. A chain copies its tensors' descriptions, not their elements.
csl_status csl_chain_create(csl_chain** chain, const DLTensor* x);

/// Takes NULL too. The work that a chain has enqueued does not need it.
void csl_chain_destroy(csl_chain* chain);

/// Writes the `x->ndim` extents that pooling gives to `shape`.
csl_status csl_pooled_shape(int64_t* shape, const DLTensor* x, const csl_pool_window* window);

/// The number of usable GPUs: 0 when there is none, or no driver.
int csl_device_count(void);

/// Capabilities are written as 90 for 9.0.
typedef struct {
  int32_t compute_capability;
  int32_t code_capability;  ///< What the GPU's code was compiled for; 0 if this build holds none.
  bool has_native_f16;
  bool has_native_bf16;
} csl_capabilities;

csl_status csl_get_capabilities(csl_capabilities* capabilities, int device);

/// Whether this build has maths for `dtype`.
bool csl_has_dtype(DLDataType dtype);

/// Whether this build takes CSL_HOST.
bool csl_has_host_executor(void);

// NOLINTEND(modernize-*)

#ifdef __cplusplus
}
#endif
