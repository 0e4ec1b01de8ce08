#pragma once

// What the C API's ops take and return. The values of the constants never change.

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "csl/c/dltensor.h"

// NOLINTBEGIN(modernize-*, performance-enum-size): this is C.

/// Anything but CSL_OK means that nothing was written. csl_last_error() says why.
typedef int32_t csl_status;
enum {
  CSL_OK = 0,
  CSL_INVALID_ARGUMENT = 1,
  CSL_SHAPE_MISMATCH = 2,
  CSL_DTYPE_MISMATCH = 3,
  CSL_UNSUPPORTED = 4,
  CSL_OVERLAP = 5,
  CSL_OUT_OF_MEMORY = 6,
  CSL_CUDA_ERROR = 7,
  CSL_INTERNAL_ERROR = 8
};

/// A cudaStream_t, or CSL_HOST. NULL is the legacy default stream.
typedef struct CUstream_st* csl_stream;

/// Runs an op's kernel on the calling thread, over host pointers.
#define CSL_HOST ((csl_stream)UINTPTR_MAX)  // NOLINT(performance-no-int-to-ptr)

enum { CSL_TENSOR = 1, CSL_REAL = 2, CSL_INTEGER = 3, CSL_CHAIN = 4 };

/// A tensor or a number, or in a chain's step another chain: `kind` says which field counts.
typedef struct {
  int32_t kind;
  const DLTensor* tensor;
  double real;
  int64_t integer;
} csl_value;

static inline csl_value csl_tensor(const DLTensor* tensor) {
  const csl_value value = {CSL_TENSOR, tensor, 0, 0};
  return value;
}

static inline csl_value csl_real(double real) {
  const csl_value value = {CSL_REAL, NULL, real, 0};
  return value;
}

static inline csl_value csl_integer(int64_t integer) {
  const csl_value value = {CSL_INTEGER, NULL, 0, integer};
  return value;
}

/// Steps that csl_evaluate() runs as one kernel.
typedef struct csl_chain csl_chain;

/// A chain as the operand of a step, which copies it. `integer` holds its address.
static inline csl_value csl_operand_chain(const csl_chain* chain) {
  const csl_value value = {CSL_CHAIN, NULL, 0, (intptr_t)chain};
  return value;
}

typedef int32_t csl_pad_mode;
enum { CSL_PAD_CONSTANT = 0, CSL_PAD_EDGE = 1, CSL_PAD_REFLECT = 2, CSL_PAD_WRAP = 3 };

/// Each pair is for the height and then the width. Set `stride` and `dilation` to 1 for none.
typedef struct {
  int64_t size[2];
  int64_t stride[2];
  int64_t pad_before[2];
  int64_t pad_after[2];
  int64_t dilation[2];
  bool ceil_mode;
} csl_pool_window;

enum {
  CSL_HALF_PIXEL = 0,
  CSL_HALF_PIXEL_SYMMETRIC = 1,
  CSL_PYTORCH_HALF_PIXEL = 2,
  CSL_ALIGN_CORNERS = 3,
  CSL_ASYMMETRIC = 4
};
enum { CSL_ROUND_HALF_DOWN = 0, CSL_ROUND_HALF_UP = 1, CSL_ROUND_FLOOR = 2, CSL_ROUND_CEIL = 3 };

/// All zeros, or NULL, is ONNX's default.
typedef struct {
  int32_t coordinates;
  int32_t rounding;
  double scales[2];  ///< Of height and width; 0 means output / input.
} csl_resize_options;

#define CSL_SELU_ALPHA 1.6732632423543772
#define CSL_SELU_GAMMA 1.0507009873554805

/// The most that any op can use of its `scratch`.
#define CSL_SCRATCH_BYTES (4 << 20)

// NOLINTEND(modernize-*, performance-enum-size)
