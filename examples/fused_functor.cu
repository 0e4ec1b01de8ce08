// A functor of your own on csl's engine: Gemma's soft-capped attention scores, masked and written
// as f16, in one kernel. Header-only:
//
//     nvcc -std=c++17 -Iinclude examples/fused_functor.cu

#include <cmath>
#include <csl/transform.cuh>
#include <cstdio>
#include <vector>

struct CapAndMask {
  float cap;

  // fn::Tanh<__half> is the cheaper formula that suffices for an f16 result.
  __host__ __device__ float operator()(float score, std::uint8_t is_visible) const {
    return is_visible != 0 ? cap * csl::fn::Tanh<__half>{}(score / cap) : -INFINITY;
  }
};

int count_wrong(csl::Executor executor) {
  constexpr int kHeads = 8;
  constexpr int kTokens = 256;
  constexpr float kCap = 50;
  std::vector<float> raw(kHeads * kTokens * kTokens);
  std::vector<std::uint8_t> causal(kTokens * kTokens);
  for (std::size_t i = 0; i < raw.size(); ++i) {
    raw[i] = static_cast<float>(i % 401) - 200;
    causal[i % causal.size()] = i % kTokens <= i / kTokens % kTokens ? 1 : 0;
  }
  csl::Tensor<float> scores(executor, {kHeads, kTokens, kTokens});
  csl::Tensor<std::uint8_t> mask(executor, {kTokens, kTokens});
  csl::Tensor<__half> capped(executor, scores.shape());
  scores.upload(raw);
  mask.upload(causal);

  csl::transform(executor, capped, CapAndMask{kCap}, scores, mask);  // The mask broadcasts.

  const std::vector<__half> results = capped.download();
  int wrong = 0;
  for (std::size_t i = 0; i < raw.size(); ++i) {
    const float result = __half2float(results[i]);
    const bool is_right = causal[i % causal.size()] != 0
                              ? std::fabs(result - kCap * std::tanh(raw[i] / kCap)) <= 1.0F / 32
                              : result == -INFINITY;
    wrong += is_right ? 0 : 1;
  }
  return wrong;
}

int main() try {
  const bool has_gpu = csl::device_count() > 0;
  const int wrong = has_gpu ? count_wrong(csl::Stream()) : count_wrong(csl::host);
  std::printf("%d values wrong, on the %s\n", wrong, has_gpu ? "GPU" : "host executor");
  return wrong == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
