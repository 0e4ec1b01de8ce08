#include <csl/csl.hpp>

float rectify(float value) {
  const csl::TensorSpan<float> x(&value, {});
  csl::relu(csl::host, x, x);
  return value;
}
