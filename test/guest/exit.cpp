// These are made before CUDA starts, and so are destroyed after it has shut down. The program must
// end silently, with status 0.

#include <optional>

#include "csl/csl.hpp"

namespace {
std::optional<csl::Stream> stream;
std::optional<csl::Event> event;
std::optional<csl::Tensor<float>> tensor;
}  // namespace

int main() {  // NOLINT(bugprone-exception-escape): an exception is a failed test.
  constexpr int kSkipped = 77;
  if (csl::device_count() == 0) {
    return kSkipped;
  }
  const csl::Stream& where = stream.emplace();
  csl::Tensor<float>& x = tensor.emplace(where, csl::Dims{1});
  csl::fill(where, x, 2);
  event.emplace().record(where);
  return x.download()[0] == 2 ? 0 : 1;
}
