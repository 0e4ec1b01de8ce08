#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <catch2/catch_test_macros.hpp>

namespace test {

/// Calls a function of the driver, which the tests do not link, in its form of `kVersion`. Versions
/// after the default give cuCtxCreate more arguments.
template <int kVersion = 11000, class... Arguments>
void call_driver(const char* name, Arguments... arguments) {
  CAPTURE(name);
  void* function = nullptr;
  REQUIRE(cudaGetDriverEntryPointByVersion(name, &function, kVersion, cudaEnableDefault, nullptr) ==
          cudaSuccess);
  REQUIRE(reinterpret_cast<CUresult (*)(Arguments...)>(function)(arguments...) == CUDA_SUCCESS);
}

}  // namespace test
