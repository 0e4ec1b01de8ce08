#pragma once

// Slides a window down a column, and reduces the inputs under it for each output. The reduction is
// given by a `Fold`, which has:
//
//     none()                     returns the total of no inputs
//     take(pack, tap)            returns the total of one input
//     combine(earlier, later)    returns the total of two totals, given in row-major order
//     emit(total, y)             writes the output whose window starts at input row y

#include "engine/windows/column.cuh"

namespace csl::detail {

/// The coordinates of one input of a window. To save branches, run_overlapped() replaces a tap that
/// lies in the padding, or beyond the window's width, by the nearest real one, and sets
/// `is_repeated`. That tap is in the same window, since the fast path has no dilation and padding
/// is narrower than a window. So a repeat does not change a maximum, but a sum must count it as
/// zero.
struct Tap {
  int x;
  int y;
  bool is_repeated;

  template <int Bytes>
  [[nodiscard]] CSL_INLINE Bits<Bytes> zero_if_repeated(Bits<Bytes> pack) const {
    CSL_UNROLL
    for (auto& word : pack.words) {
      word = is_repeated ? 0 : word;
    }
    return pack;
  }
};

template <class ColumnT, class Fold>
class Slide {
 public:
  CSL_INLINE Slide(const ColumnT& column, const ColumnContext& context, Fold& fold)
      : column_(column),
        x_(context.plan.x),
        y_(context.plan.y),
        fold_(fold),
        rows_(context.rows),
        first_x_(x_.origin.whole + static_cast<int>(context.x()) * x_.step.whole),
        first_y_(y_.origin.whole + static_cast<int>(context.y()) * y_.step.whole) {}

  /// Writes the column's outputs. A window of one of these heights takes an unrolled fast path, if
  /// it is not dilated and neither its width nor its stride along y exceeds its height.
  template <int kHeight, int... kHeights>
  CSL_INLINE void run() const {
    if (y_.taps == kHeight && x_.taps <= kHeight && y_.step.whole <= kHeight &&
        x_.dilation.value() == 1 && y_.dilation.value() == 1) {
      run_overlapped<kHeight>();
    } else if constexpr (sizeof...(kHeights) > 0) {
      run<kHeights...>();
    } else {
      run_apart();
    }
  }

  /// The general path, which reduces each window by itself and visits only taps inside the input.
  CSL_INLINE void run_apart() const {
    const auto inputs = [](const WindowAxis& axis, int first) {
      const Interval taps = axis.taps_inside(first, {0, axis.extent});
      const auto step = static_cast<int>(axis.dilation.value());
      return StridedRange<int>(first + taps.begin * step, first + (taps.end - 1) * step + 1, step);
    };
    const StridedRange<int> xs = inputs(x_, first_x_);
    CSL_NO_UNROLL
    for (std::uint32_t row = 0; row < rows_; ++row) {
      const int window = first_y_ + static_cast<int>(row) * y_.step.whole;
      Total total = Fold::none();
      CSL_NO_UNROLL
      for (const int y : inputs(y_, window)) {
        CSL_NO_UNROLL
        for (const int x : xs) {
          total = fold_.combine(total, take({x, y, false}));
        }
      }
      fold_.emit(total, window);
    }
  }

 private:
  using Total = decltype(Fold::none());

  [[nodiscard]] CSL_INLINE Total take(const Tap& tap) const {
    return fold_.take(column_.read(column_.address_at_x(tap.x) + column_.offset_of_y(tap.y)), tap);
  }

  /// Reduces the window's taps in input row `y`. The window must be at most `kWidth` wide.
  template <int kWidth>
  [[nodiscard]] CSL_INLINE Total reduce_row(int y) const {
    const auto take_tap = [&](int tap) {
      const int x = x_.nearest_inside(first_x_ + lesser(tap, x_.taps - 1));
      return take({x, y_.nearest_inside(y), x != first_x_ + tap || y_.nearest_inside(y) != y});
    };
    Total total = take_tap(0);
    CSL_UNROLL
    for (int tap = 1; tap < kWidth; ++tap) {
      total = fold_.combine(total, take_tap(tap));
    }
    return total;
  }

  /// The fast path, which reduces each input row once, however many windows have it. `open[k]` is
  /// the total of the last k + 1 rows, so `open[kHeight - 1]` is that of a whole window.
  template <int kHeight>
  CSL_INLINE void run_overlapped() const {
    Total open[kHeight] = {};
    int y = first_y_;
    const int end = first_y_ + static_cast<int>(rows_) * y_.step.whole;
    CSL_NO_UNROLL
    for (int window = first_y_; window < end; window += y_.step.whole) {
      CSL_NO_UNROLL
      do {
        const Total row = reduce_row<kHeight>(y);
        CSL_UNROLL
        for (int k = kHeight - 1; k > 0; --k) {
          open[k] = fold_.combine(open[k - 1], row);
        }
        open[0] = row;
      } while (++y < window + kHeight);
      fold_.emit(open[kHeight - 1], window);
    }
  }

  const ColumnT& column_;
  const WindowAxis& x_;
  const WindowAxis& y_;
  Fold& fold_;
  std::uint32_t rows_;
  int first_x_;  ///< The input coordinates of the first window's first tap, which may be padding.
  int first_y_;
};

}  // namespace csl::detail
