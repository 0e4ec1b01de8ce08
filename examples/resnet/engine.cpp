#include "engine.hpp"

#include <utility>

#include "raw_file.hpp"

namespace resnet {

using csl::AnySpan;
using csl::AnyView;
using csl::Chain;
using csl::Dims;

namespace {

constexpr double kBatchNormEpsilon = 1e-5;

AnySpan as_nchw(const Planes& x) { return x.view().permuted({0, 3, 1, 2}); }

}  // namespace

AnySpan Planes::view(int margin) const {
  const int cut = border - margin;
  return whole.sliced(1, cut, whole.shape()[1] - cut).sliced(2, cut, whole.shape()[2] - cut);
}

Engine::Engine(const csl::Stream& stream, std::filesystem::path weights, csl::DType dtype,
               bool fuses)
    : stream_(stream), weights_(std::move(weights)), dtype_(dtype), fuses_(fuses), blas_(stream) {}

Planes Engine::normalise(const AnyView& images, int border) {
  const Dims channels{images.shape()[3]};
  const auto mean = load("input.mean", channels);
  const auto deviation = load("input.std", channels);
  const Planes out = allocate_planes(images.shape(), border);
  scale_and_shift(out.view(), images, constant(channels, Chain(deviation).mul(255).reciprocal()),
                  constant(channels, Chain(mean).div(deviation).neg()), {});
  return out;
}

Planes Engine::convolve(const Planes& x, const Convolution& layer, const Tail& tail) {
  // im2col is a copy of this view: [N, H, W, size, size, C].
  const AnyView windows = x.view(layer.size / 2)
                              .sliding_windows(1, layer.size, layer.stride)
                              .sliding_windows(2, layer.size, layer.stride)
                              .permuted({0, 1, 2, 4, 5, 3});
  const Dims& s = windows.shape();
  if (const std::size_t bytes = windows.size() * csl::size_of(dtype_); bytes > columns_.size()) {
    columns_ = csl::Buffer(stream_, bytes);
  }
  const auto stored = load(layer.name + ".weight", {layer.channels, s[5], s[3], s[4]});
  const AnyView filters = stored.view().permuted({0, 2, 3, 1});
  const AnyView weight = constant(filters.shape(), Chain(filters));
  const AnySpan products = allocate({s[0], s[1], s[2], layer.channels}, dtype_);
  steps_.emplace_back([=, this] {
    const AnySpan columns(columns_.data(), dtype_, windows.shape());
    csl::copy(stream_, columns, windows);
    blas_.multiply(products, columns, weight);
  });

  const Dims channels{layer.channels};
  const auto norm = [&](const char* part) { return load(layer.norm_name + part, channels); };
  auto scale = norm(".running_var");
  csl::evaluate(stream_, scale, Chain(scale).add(kBatchNormEpsilon).rsqrt().mul(norm(".weight")));
  const AnyView shift =
      constant(channels, Chain(norm(".running_mean")).mul(scale).subtract_from(norm(".bias")));
  const Planes out = allocate_planes(products.shape(), 1);
  scale_and_shift(out.view(), products, constant(channels, Chain(scale)), shift, tail);
  return out;
}

Planes Engine::max_pool(const Planes& x, const csl::PoolWindow& window) {
  const Dims s = csl::pooled_shape(as_nchw(x).shape(), window);
  const Planes out = allocate_planes({s[0], s[2], s[3], s[1]}, 1);
  steps_.emplace_back([=, this] { csl::max_pool(stream_, as_nchw(out), as_nchw(x), window); });
  return out;
}

AnySpan Engine::classify(const Planes& x, const std::string& name, int classes) {
  const Dims s = as_nchw(x).shape();
  const AnyView weight = constant({classes, s[1]}, Chain(load(name + ".weight", {classes, s[1]})));
  const AnyView bias = constant({classes}, Chain(load(name + ".bias", {classes})));
  const AnySpan features = allocate({s[0], s[1]}, dtype_);
  const AnySpan products = allocate({s[0], classes}, dtype_);
  const AnySpan logits = allocate(products.shape(), csl::DType::f32);
  steps_.emplace_back([=, this] {
    csl::global_avg_pool(stream_, features, as_nchw(x));
    blas_.multiply(products, features, weight);
    csl::evaluate(stream_, logits, Chain(products).add(bias));
  });
  return logits;
}

AnySpan Engine::softmax(const AnyView& logits) {
  const AnySpan probabilities = allocate(logits.shape(), logits.dtype());
  steps_.emplace_back([=, this] { csl::softmax(stream_, probabilities, logits); });
  return probabilities;
}

void Engine::scale_and_shift(const AnySpan& out, const AnyView& x, const AnyView& scale,
                             const AnyView& shift, const Tail& tail) {
  if (fuses_) {
    Chain chain = Chain(x).mul(scale).add(shift);
    if (tail.residual) {
      chain.add(*tail.residual);
    }
    if (tail.rectifies) {
      chain.relu();
    }
    steps_.emplace_back([=, this] { csl::evaluate(stream_, out, chain); });
    return;
  }
  steps_.emplace_back([=, this] {
    const bool converts = x.dtype() != out.dtype();
    if (converts) {
      csl::convert(stream_, out, x);
    }
    csl::mul(stream_, out, converts ? AnyView(out) : x, scale);
    csl::add(stream_, out, out, shift);
    if (tail.residual) {
      csl::add(stream_, out, out, *tail.residual);
    }
    if (tail.rectifies) {
      csl::relu(stream_, out, out);
    }
  });
}

void Engine::capture() {
  csl::check_cuda(cudaStreamBeginCapture(stream_.get(), cudaStreamCaptureModeGlobal), "capture");
  for (const auto& step : steps_) {
    step();
  }
  cudaGraph_t captured = nullptr;
  csl::check_cuda(cudaStreamEndCapture(stream_.get(), &captured), "capture");
  cudaGraphExec_t graph = nullptr;
  const cudaError_t status = cudaGraphInstantiate(&graph, captured);
  cudaGraphDestroy(captured);
  csl::check_cuda(status, "capture");
  graph_.reset(graph);
}

void Engine::run() const { csl::check_cuda(cudaGraphLaunch(graph_.get(), stream_.get()), "run"); }

AnySpan Engine::allocate(const Dims& shape, csl::DType dtype) {
  const std::size_t bytes = csl::Layout(shape).size() * csl::size_of(dtype);
  return {memory_.emplace_back(stream_, bytes).data(), dtype, shape};
}

Planes Engine::allocate_planes(const Dims& shape, int border) {
  const AnySpan whole =
      allocate({shape[0], shape[1] + 2 * border, shape[2] + 2 * border, shape[3]}, dtype_);
  csl::fill(stream_, whole, 0);
  return {whole, border};
}

csl::Tensor<float> Engine::load(const std::string& name, const Dims& shape) const {
  csl::Tensor<float> tensor(stream_, shape);
  const std::vector<float> values = read_raw<float>(weights_ / (name + ".f32"), tensor.size());
  tensor.upload(values);
  return tensor;
}

AnyView Engine::constant(const Dims& shape, const Chain& chain) {
  const AnySpan values = allocate(shape, dtype_);
  csl::evaluate(stream_, values, chain);
  return values;
}

}  // namespace resnet
