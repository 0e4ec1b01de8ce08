#pragma once

#include <cublas_v2.h>

#include <csl/csl.hpp>
#include <memory>
#include <stdexcept>
#include <string>

namespace resnet {

/// Matrix products of f16 or f32, summed in f32.
class Blas {
 public:
  explicit Blas(const csl::Stream& stream) : workspace_(stream, kWorkspaceBytes) {
    cublasHandle_t handle = nullptr;
    check(cublasCreate(&handle));
    handle_.reset(handle);
    check(cublasSetStream(handle, stream.get()));
    // With a workspace of its own, cuBLAS puts no allocation in the graph.
    check(cublasSetWorkspace(handle, workspace_.data(), workspace_.size()));
    check(cublasSetMathMode(handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION));
  }

  /// out[..., o] = the sum over k of x[..., k] * weight[o, k]. All are contiguous.
  void multiply(const csl::AnySpan& out, const csl::AnyView& x, const csl::AnyView& weight) const {
    const auto outputs = static_cast<int>(weight.shape()[0]);
    const auto depth = static_cast<int>(weight.size() / outputs);
    const auto rows = static_cast<int>(out.size() / outputs);
    const cudaDataType type = out.dtype() == csl::DType::f16 ? CUDA_R_16F : CUDA_R_32F;
    const float one = 1;
    const float zero = 0;
    check(cublasGemmEx(handle_.get(), CUBLAS_OP_T, CUBLAS_OP_N, outputs, rows, depth, &one,
                       weight.data(), type, depth, x.data(), type, depth, &zero, out.data(), type,
                       outputs, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
  }

 private:
  static constexpr std::size_t kWorkspaceBytes = 32 << 20;

  static void check(cublasStatus_t status) {
    if (status != CUBLAS_STATUS_SUCCESS) {
      throw std::runtime_error(std::string("cuBLAS: ") + cublasGetStatusString(status));
    }
  }

  csl::Buffer workspace_;
  std::unique_ptr<cublasContext, decltype(&cublasDestroy)> handle_{nullptr, cublasDestroy};
};

}  // namespace resnet
