// A row op of your own on csl's engine: a norm by the mean absolute deviation, with a weight, from
// f32 to bf16 in one kernel. Header-only:
//
//     nvcc -std=c++17 --extended-lambda -Iinclude examples/own_norm.cu

#include <cmath>
#include <csl/transform_rows.cuh>
#include <cstdio>
#include <vector>

constexpr int kRows = 64;
constexpr int kWidth = 1000;

void deviation_norm(csl::Executor executor, csl::TensorSpan<__nv_bfloat16> out,
                    csl::TensorView<float> x, csl::TensorView<float> weight) {
  const float share = 1 / static_cast<float>(x.shape()[1]);
  // Each functor takes an element of each input, and then the totals so far.
  const auto op =
      csl::over_axes({-1})
          .sum([=] __host__ __device__(float value, float /*w*/) { return value * share; })
          .sum([=] __host__ __device__(float value, float /*w*/, float mean) {
            return std::fabs(value - mean) * share;
          })
          .map([] __host__ __device__(float value, float w, float mean, float deviation) {
            return (value - mean) * (1 / (deviation + 1e-6F)) * w;
          });
  csl::transform_rows(executor, out, op, x, weight);
}

// Each row alternates between its number plus 3 and minus 3, so it must become the weight and its
// negative in turn.
int count_wrong(csl::Executor executor) {
  std::vector<float> values;
  for (int row = 0; row < kRows; ++row) {
    for (int i = 0; i < kWidth; ++i) {
      values.push_back(static_cast<float>(row + (i % 2 == 0 ? 3 : -3)));
    }
  }
  csl::Tensor<float> x(executor, {kRows, kWidth});
  csl::Tensor<float> weight(executor, {kWidth});
  csl::Tensor<__nv_bfloat16> out(executor, x.shape());
  x.upload(values);
  weight.upload(std::vector<float>(kWidth, 0.5F));

  deviation_norm(executor, out, x, weight);

  const std::vector<__nv_bfloat16> results = out.download();
  int wrong = 0;
  for (std::size_t i = 0; i < results.size(); ++i) {
    wrong += __bfloat162float(results[i]) == (i % 2 == 0 ? 0.5F : -0.5F) ? 0 : 1;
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
