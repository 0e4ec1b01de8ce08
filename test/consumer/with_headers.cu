#include <csl/transform.cuh>

int main() {  // NOLINT(bugprone-exception-escape): an exception is a failed test.
  float value = 3;
  const csl::TensorSpan<float> x(&value, {});
  csl::transform(csl::host, x, [] __host__ __device__(float a) { return a * a; }, x);
  return value == 9 ? 0 : 1;
}
