#pragma once

// DLTensor. DLPack's own header declares it if that is on the include path or came first.
// Otherwise this one declares the same ABI, so that csl builds with the CUDA Toolkit alone.

#ifdef __has_include
#if __has_include(<dlpack/dlpack.h>)
#include <dlpack/dlpack.h>
#endif
#endif

#ifndef DLPACK_DLPACK_H_
#include <stdint.h>

// NOLINTBEGIN(modernize-*, performance-enum-size): this is C.
typedef int32_t DLDeviceType;
enum { kDLCPU = 1, kDLCUDA = 2, kDLCUDAHost = 3, kDLCUDAManaged = 13 };

typedef struct {
  DLDeviceType device_type;
  int32_t device_id;
} DLDevice;

enum {
  kDLInt = 0,
  kDLUInt = 1,
  kDLFloat = 2,
  kDLBfloat = 4,
  kDLBool = 6,
  kDLFloat8_e4m3fn = 10,
  kDLFloat8_e5m2 = 12
};

typedef struct {
  uint8_t code;
  uint8_t bits;
  uint16_t lanes;  ///< Always 1 for csl.
} DLDataType;

typedef struct {
  void* data;
  DLDevice device;
  int32_t ndim;
  DLDataType dtype;
  int64_t* shape;
  int64_t* strides;      ///< In elements; NULL for contiguous and row-major.
  uint64_t byte_offset;  ///< From `data` to the element at index 0 on every axis.
} DLTensor;
// NOLINTEND(modernize-*, performance-enum-size)
#endif
