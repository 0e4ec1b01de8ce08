#pragma once

// Ops that are a few views and one copy, over NCHW tensors.

#include <csl/csl.hpp>

namespace recipes {

/// [N, b*b*C, H, W] to [N, C, H*b, W*b], in ONNX's DCR order.
inline void depth_to_space(csl::Executor e, const csl::AnySpan& out, const csl::AnyView& x, int b) {
  const csl::Dims& s = x.shape();
  const auto blocks = x.reshaped({s[0], b, b, -1, s[2], s[3]}).permuted({0, 3, 4, 1, 5, 2});
  csl::copy(e, out.reshaped(blocks.shape()), blocks);
}

/// [N, C, H*b, W*b] to [N, b*b*C, H, W].
inline void space_to_depth(csl::Executor e, const csl::AnySpan& out, const csl::AnyView& x, int b) {
  const csl::Dims& s = x.shape();
  const auto blocks = x.reshaped({s[0], s[1], s[2] / b, b, -1, b}).permuted({0, 3, 5, 1, 2, 4});
  csl::copy(e, out.reshaped(blocks.shape()), blocks);
}

/// [N, C, H, W], already padded, to [N, C*k*k, windows].
inline void im2col(csl::Executor e, const csl::AnySpan& out, const csl::AnyView& x, int k,
                   int step) {
  const auto windows = x.sliding_windows(2, k, step).sliding_windows(3, k, step);
  const auto columns = windows.permuted({0, 1, 4, 5, 2, 3});
  csl::copy(e, out.reshaped(columns.shape()), columns);
}

}  // namespace recipes
