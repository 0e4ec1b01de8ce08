#pragma once

#include <string>

#include "csl/runtime/check_cuda.hpp"

namespace csl {

/// The number of usable GPUs: 0 when there is none, or no driver.
inline int device_count() {
  int count = 0;
  if (cudaGetDeviceCount(&count) != cudaSuccess) {
    cudaGetLastError();
    return 0;
  }
  return count;
}

/// `where` is the name that an error carries.
inline int current_device(const char* where = "current_device") {
  int device = 0;
  check_cuda(cudaGetDevice(&device), where);
  return device;
}

inline std::string device_name(int device = current_device()) {
  cudaDeviceProp properties{};
  check_cuda(cudaGetDeviceProperties(&properties, device), "device_name");
  return properties.name;
}

namespace detail {

inline int device_attribute(const char* where, cudaDeviceAttr attribute, int device) {
  int value = 0;
  check_cuda(cudaDeviceGetAttribute(&value, attribute, device), where);
  return value;
}

}  // namespace detail
}  // namespace csl
