#pragma once

// Pooling of floats over the last two axes, height and width. For channels-last memory, pass views
// that are permuted to that order. ops/reduce.hpp has global pooling.

#include <array>
#include <cstdint>

#include "csl/runtime/executor.hpp"
#include "csl/values/tensor_span.hpp"

namespace csl {

/// ONNX's attributes for pooling. Each pair is for the height and then the width.
struct PoolWindow {
  using Pair = std::array<std::int64_t, 2>;

  Pair size = {1, 1};
  Pair stride = {1, 1};
  Pair pad_before = {0, 0};
  Pair pad_after = pad_before;  ///< As `pad_before` was when the window was made.
  Pair dilation = {1, 1};
  bool ceil_mode = false;  ///< Whether a last window may pass the padding, if it starts before it.
};

/// The shape that pooling gives.
Dims pooled_shape(const Dims& shape, const PoolWindow& window);

/// NaN propagates. A window with no element of `x` gives -inf.
void max_pool(Executor executor, const AnySpan& out, const AnyView& x, const PoolWindow& window);

/// `indices`, i64 or i32, gets the row-major index in all of `x` of each window's first NaN, or
/// else of its first maximum; -1 for a window with no element.
void max_pool(Executor executor, const AnySpan& out, const AnySpan& indices, const AnyView& x,
              const PoolWindow& window);

/// The mean of each window's elements of `x`, and with `counts_padding` of a 0 for each pad.
void avg_pool(Executor executor, const AnySpan& out, const AnyView& x, const PoolWindow& window,
              bool counts_padding = false);

}  // namespace csl
