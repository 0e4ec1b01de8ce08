// An image batch through convert, permute, bias, activation and concat: checked, then timed.

#include <chrono>
#include <cmath>
#include <csl/csl.hpp>
#include <cstdio>
#include <vector>

namespace {

constexpr std::int64_t kSide = 224;
constexpr std::int64_t kChannels = 3;
constexpr float kBias[kChannels] = {-0.5F, -0.25F, 0.125F};

class Network {
 public:
  Network(csl::Executor executor, std::int64_t batch)
      : executor_(executor),
        images_(executor, {batch, kSide, kSide, kChannels}),
        bias_(executor, {kChannels, 1, 1}),
        planes_(executor, {batch, kChannels, kSide, kSide}),
        rectified_(executor, planes_.shape()),
        features_(executor, {batch, 2 * kChannels, kSide, kSide}) {
    const std::vector<__half> bias(std::begin(kBias), std::end(kBias));
    bias_.upload(bias);
  }

  csl::Tensor<float>& images() { return images_; }
  [[nodiscard]] const csl::Tensor<__half>& features() const { return features_; }

  void forward() {
    csl::convert(executor_, planes_,
                 images_.view().permuted({0, 3, 1, 2}));  // f32 NHWC to f16 NCHW
    csl::add(executor_, planes_, planes_, bias_);
    csl::relu(executor_, rectified_, planes_);
    csl::sigmoid(executor_, planes_, planes_);
    csl::concat(executor_, features_, {rectified_, planes_}, 1);
  }

  /// Read plus written by forward().
  [[nodiscard]] double bytes_moved() const {
    return static_cast<double>(images_.size()) * (sizeof(float) + 11 * sizeof(__half));
  }

 private:
  csl::Executor executor_;
  csl::Tensor<float> images_;
  csl::Tensor<__half> bias_;
  csl::Tensor<__half> planes_;
  csl::Tensor<__half> rectified_;
  csl::Tensor<__half> features_;
};

std::int64_t count_wrong(csl::TensorView<float> images, csl::TensorView<__half> features) {
  std::int64_t wrong = 0;
  for (std::int64_t n = 0; n < features.shape()[0]; ++n) {
    for (std::int64_t c = 0; c < 2 * kChannels; ++c) {
      for (std::int64_t pixel = 0; pixel < kSide * kSide; ++pixel) {
        const std::int64_t y = pixel / kSide;
        const std::int64_t x = pixel % kSide;
        const double biased = images(n, y, x, c % kChannels) + kBias[c % kChannels];
        const double expected = c < kChannels ? std::fmax(biased, 0) : 1 / (1 + std::exp(-biased));
        wrong += std::fabs(__half2float(features(n, c, y, x)) - expected) < 1e-3 ? 0 : 1;
      }
    }
  }
  return wrong;
}

bool run(csl::Executor executor, std::int64_t batch, int passes) {
  Network network(executor, batch);
  std::vector<float> pixels(network.images().size());
  for (std::size_t i = 0; i < pixels.size(); ++i) {
    pixels[i] = static_cast<float>(i * 7919 % 256) / 255;
  }
  network.images().upload(pixels);
  network.forward();
  const std::vector<__half> features = network.features().download();
  const std::int64_t wrong = count_wrong({pixels.data(), network.images().shape()},
                                         {features.data(), network.features().shape()});
  std::printf("f32 %s -> f16 %s: %lld of %zu values wrong\n",
              to_string(network.images().shape()).c_str(),
              to_string(network.features().shape()).c_str(), static_cast<long long>(wrong),
              features.size());

  const auto start = std::chrono::steady_clock::now();
  for (int pass = 0; pass < passes; ++pass) {
    network.forward();
  }
  executor.synchronize();
  const double seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / passes;
  std::printf("%.3f ms a pass, %.1f GB/s\n", seconds * 1e3, network.bytes_moved() / seconds / 1e9);
  return wrong == 0;
}

}  // namespace

int main() {
  try {
    if (csl::device_count() == 0) {
      std::puts("No GPU found: running the same kernels on the host executor, which is not fast.");
      return run(csl::host, 4, 3) ? 0 : 1;
    }
    std::printf("Running on %s.\n", csl::device_name().c_str());
    return run(csl::Stream(), 256, 50) ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
