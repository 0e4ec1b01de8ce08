#pragma once

#include <csl/csl.hpp>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "blas.hpp"

namespace resnet {

/// An NHWC activation inside a border of zeros, so that the next layer has no padding to do.
struct Planes {
  csl::AnySpan whole;
  int border = 0;

  /// The activation, and `margin` pixels of the border.
  [[nodiscard]] csl::AnySpan view(int margin = 0) const;
};

/// A convolution and its batch norm, by the names of their weights.
struct Convolution {
  std::string name;
  std::string norm_name;
  int channels;
  int size;
  int stride;
};

/// What follows a scale and a shift.
struct Tail {
  bool rectifies = false;
  std::optional<csl::AnyView> residual = std::nullopt;
};

/// Builds a network layer by layer, and then runs it as one CUDA graph. Each layer loads its
/// weights, takes its memory and returns its output, which run() fills.
class Engine {
 public:
  Engine(const csl::Stream& stream, std::filesystem::path weights, csl::DType dtype, bool fuses);

  /// From u8 NHWC.
  Planes normalise(const csl::AnyView& images, int border);
  Planes convolve(const Planes& x, const Convolution& layer, const Tail& tail);
  Planes max_pool(const Planes& x, const csl::PoolWindow& window);

  /// Global average pooling and a dense layer. These two give f32.
  csl::AnySpan classify(const Planes& x, const std::string& name, int classes);
  csl::AnySpan softmax(const csl::AnyView& logits);

  /// Ends the building.
  void capture();

  /// Enqueues one pass.
  void run() const;

 private:
  csl::AnySpan allocate(const csl::Dims& shape, csl::DType dtype);
  Planes allocate_planes(const csl::Dims& shape, int border);
  [[nodiscard]] csl::Tensor<float> load(const std::string& name, const csl::Dims& shape) const;

  /// A chain's result in the engine's dtype, worked out now.
  csl::AnyView constant(const csl::Dims& shape, const csl::Chain& chain);

  /// x * scale + shift, then the tail.
  void scale_and_shift(const csl::AnySpan& out, const csl::AnyView& x, const csl::AnyView& scale,
                       const csl::AnyView& shift, const Tail& tail);

  const csl::Stream& stream_;
  std::filesystem::path weights_;
  csl::DType dtype_;
  bool fuses_;
  Blas blas_;
  std::vector<csl::Buffer> memory_;
  csl::Buffer columns_;  ///< Shared by the convolutions, and as large as the largest needs.
  std::vector<std::function<void()>> steps_;
  std::unique_ptr<CUgraphExec_st, decltype(&cudaGraphExecDestroy)> graph_{nullptr,
                                                                          cudaGraphExecDestroy};
};

}  // namespace resnet
