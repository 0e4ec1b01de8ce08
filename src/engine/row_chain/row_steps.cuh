#pragma once

// The row steps, in terms of RowValues. Each works alike on rows that lie along the lanes or across
// them, and on rows of any number of segments.

#include <cmath>
#include <cstdint>
#include <limits>

#include "csl/device/functors.cuh"
#include "csl/engine/rows/row_values.cuh"
#include "engine/core/scaled.cuh"

namespace csl::detail {

template <class Rows>
class RowSteps {
  using Value = typename Rows::Value;
  using One = Totals<Value, 1>;
  using Two = Totals<Value, 2>;
  using Limits = std::numeric_limits<Value>;
  static constexpr Value kHighest = Limits::has_infinity ? Limits::infinity() : Limits::max();
  static constexpr Value kLowest = Limits::has_infinity ? -Limits::infinity() : Limits::min();
  static constexpr Value kLargest = Limits::max();

 public:
  /// The RMS norm, or with `kCentres` the layer norm. `reciprocal` is that of the row's length.
  ///
  /// It takes one round of reductions, and the variance is the mean square less the squared mean. A
  /// row for which that overflows, underflows or cancels is left for normalise_carefully().
  template <bool kCentres>
  static CSL_INLINE void normalise(Rows& rows, Value epsilon, Value reciprocal) {
    constexpr int kTotals = kCentres ? 2 : 1;
    using Sums = Totals<Value, kTotals>;
    rows.pad(0);
    const auto sums = rows.template reduce<kTotals>(
        0,
        [](Sums& totals, Value x) {
          totals[0] = std::fma(x, x, totals[0]);
          if constexpr (kCentres) {
            totals[1] += x;
          }
        },
        fn::Add<Value>{});
    const auto affine = rows.per_row(
        [&](const Sums& totals) {
          const Value mean = kCentres ? totals[kTotals - 1] * reciprocal : 0;
          const Value square = totals[0] * reciprocal;
          const Value variance = kCentres ? std::fma(-mean, mean, square) : square;
          const Value scale = fn::Rsqrt<Value>{}(variance + epsilon);
          // The subtraction may lose two bits.
          const bool is_done =
              FloatRange<Value>::is_safe(totals[0]) && (!kCentres || 4 * variance >= square);
          return Affine{is_done ? scale : -1, -mean * scale};
        },
        sums);
    const auto apply = [](Value x, const Affine& row) {
      return kCentres ? std::fma(x, row.scale, row.shift) : x * row.scale;
    };
    const auto is_left = [](const Affine& row) { return row.scale < 0; };
    if (CSL_UNLIKELY(rows.any(is_left, affine))) {
      rows.map([&](Value x, const Affine& row) { return is_left(row) ? x : apply(x, row); },
               affine);
      normalise_carefully<kCentres>(rows, rows.per_row(is_left, affine), epsilon);
    } else {
      rows.map(apply, affine);
    }
  }

  static CSL_INLINE void softmax(Rows& rows, bool zeros_if_masked) {
    subtract_maximum(rows);
    rows.map([](Value x) { return exponential(x); });
    const auto scales = rows.per_row(
        [&](One sum) { return zeros_if_masked && sum[0] == 0 ? 0 : reciprocal_of(sum[0]); },
        rows.reduce(0, fn::Add<Value>{}));
    rows.map(fn::Mul<Value>{}, scales);
  }

  static CSL_INLINE void log_softmax(Rows& rows) {
    subtract_maximum(rows);
    rows.map(fn::Sub<Value>{}, log_of_sum(rows));
  }

  static CSL_INLINE void reduce_log_sum_exp(Rows& rows) {
    const auto maxima = subtract_maximum(rows);
    spread(rows, rows.per_row(
                     [](One most, Value log) {
                       return One{most[0] == kHighest ? kHighest : most[0] + log};
                     },
                     maxima, log_of_sum(rows)));
  }

  /// The sum, divided by `divisor`.
  static CSL_INLINE void reduce_sum(Rows& rows, [[maybe_unused]] Value divisor) {
    rows.pad(0);
    auto sums = rows.reduce(0, fn::Add<Value>{});
    if constexpr (!std::is_integral_v<Value>) {
      if (divisor != 1) {
        sums = rows.per_row([&](One sum) { return One{math::divide(sum[0], divisor)}; }, sums);
      }
      // A sum that overflowed on the way is made again, of values scaled down by a power of two.
      const auto overflowed = [](One sum) { return !(std::fabs(sum[0]) <= kLargest); };
      if (CSL_UNLIKELY(rows.any(overflowed, sums))) {
        constexpr Value kFactor = 0x1p32;
        const auto smaller = rows.template reduce<1>(
            0, [](One& total, Value x) { total[0] += x / kFactor; }, fn::Add<Value>{});
        sums = rows.per_row(
            [&](One sum, One small) {
              return overflowed(sum) ? One{math::divide(small[0], divisor) * kFactor} : sum;
            },
            sums, smaller);
      }
    }
    spread(rows, sums);
  }

  static CSL_INLINE void reduce_max(Rows& rows) { reduce(rows, kLowest, fn::Max<Value>{}); }
  static CSL_INLINE void reduce_min(Rows& rows) { reduce(rows, kHighest, fn::Min<Value>{}); }
  static CSL_INLINE void reduce_prod(Rows& rows) { reduce(rows, 1, fn::Mul<Value>{}); }

  /// With one scale for each row, which is stored if `stores`.
  static CSL_INLINE void dynamic_scale(Rows& rows, const ChainTensor& scales, Value limit,
                                       bool stores) {
    rows.pad(0);
    const auto largest = largest_magnitudes(rows);
    rows.for_each_thread([&](typename Rows::Thread& thread, std::uint32_t t) {
      const float scale = scale_for(largest[t].rows[0][0], limit);
      if (stores && thread.fragment.first == 0 && thread.fragment.lanes > 0) {
        store_scale(scales, thread.fragment.row, 0, scale);
      }
      for (auto& pack : thread.values) {
        divide(pack, scale);
      }
    });
  }

  /// With a scale for each group of 2^`group_bits` packs, which neighbouring threads hold.
  static CSL_INLINE void dynamic_scale_groups(Rows& rows, const ChainTensor& scales, Value limit,
                                              std::uint32_t group_bits, bool stores) {
    PerThread<Totals<Value, Rows::kPacks>> largest;
    rows.for_each_pack([&](const auto& pack, int k, std::uint32_t t) {
      largest[t][k] = 0;
      for (const Value x : pack) {
        largest[t][k] = math::maximum(largest[t][k], std::fabs(x));
      }
    });
    rows.butterfly(largest, 1, 1U << group_bits, fn::Max<Value>{});
    rows.for_each_thread([&](typename Rows::Thread& thread, std::uint32_t t) {
      CSL_UNROLL
      for (int k = 0; k < Rows::kPacks; ++k) {
        const float scale = scale_for(largest[t][k], limit);
        const std::uint32_t position = Rows::Shape::position(rows.plan(), thread.fragment, k);
        const std::uint32_t group = position / kChainLanes >> group_bits;
        if (stores && static_cast<int>(position) < thread.fragment.end &&
            (group << group_bits) * kChainLanes == position) {
          store_scale(scales, thread.fragment.row, group, scale);
        }
        divide(thread.values[k], scale);
      }
    });
  }

 private:
  struct Affine {
    Value scale;  ///< Negative for a row that is left for normalise_carefully(). A bool would take
                  ///< more instructions.
    Value shift;
  };

  /// Normalises the rows that are `chosen`, whatever finite values they hold, and leaves the others
  /// exactly as they are.
  template <bool kCentres, class Chosen>
  static CSL_INLINE void normalise_carefully(Rows& rows, const Chosen& chosen, Value epsilon) {
    const auto length = static_cast<Value>(rows.plan().length * rows.plan().joined_lanes.value());
    const auto factors = rows.per_row(
        [](One most, bool is_chosen) {
          // Large rows are brought down only to 2^20, so that their small elements do not
          // underflow.
          const int exponent = is_chosen ? scaling_exponent(most[0]) : 0;
          return power_of_two<Value>(exponent > 0 ? lesser(20 - exponent, 0) : -exponent);
        },
        largest_magnitudes(rows), chosen);
    rows.map(fn::Mul<Value>{}, factors);
    // The second round takes away what the rounding of the first mean left.
    CSL_NO_UNROLL
    for (int round = 0; round < (kCentres ? 2 : 0); ++round) {
      rows.map(fn::Sub<Value>{}, rows.per_row(
                                     [&](One sum, bool is_chosen) {
                                       return is_chosen ? math::divide(sum[0], length) : 0;
                                     },
                                     rows.reduce(0, fn::Add<Value>{}), chosen));
      rows.pad(0);
    }
    const auto squares = rows.template reduce<1>(
        0, [](One& total, Value x) { total[0] = std::fma(x, x, total[0]); }, fn::Add<Value>{});
    const Value root_of_epsilon = std::sqrt(epsilon);
    const auto scale = [&](One sum, Value factor, bool is_chosen) {
      // The variance is at most 2^48 here, so a large root swamps it. That may have no square.
      constexpr Value kShrink = 0x1p-32;  // Keeps the reciprocal from being flushed to zero.
      const Value root = root_of_epsilon * factor;
      const Value variance = sum[0] * reciprocal_of(length);
      const Value result = root > 0x1p60 && variance < kHighest
                               ? reciprocal_of(root * kShrink) * kShrink
                               : fn::Rsqrt<Value>{}(std::fma(root, root, variance));
      // Epsilon may have underflowed, and a row of zeros times infinity would be NaN.
      const Value finite = epsilon > 0 && result == kHighest ? kLargest : result;
      return is_chosen ? finite : 1;
    };
    rows.map(fn::Mul<Value>{}, rows.per_row(scale, squares, factors, chosen));
  }

  template <class Combine>
  static CSL_INLINE void reduce(Rows& rows, Value identity, const Combine& combine) {
    rows.pad(identity);
    spread(rows, rows.reduce(identity, combine));
  }

  /// Sets all values of each row to its result.
  template <class Results>
  static CSL_INLINE void spread(Rows& rows, const Results& results) {
    rows.map([](Value /*x*/, One result) { return result[0]; }, results);
  }

  static CSL_INLINE auto largest_magnitudes(Rows& rows) {
    return rows.template reduce<1>(
        0, [](One& most, Value x) { most[0] = math::maximum(most[0], std::fabs(x)); },
        fn::Max<Value>{});
  }

  /// The maximum starts finite, so that masked elements stay -infinity and do not become NaN.
  static CSL_INLINE auto subtract_maximum(Rows& rows) {
    rows.pad(kLowest);
    auto maxima = rows.reduce(-kLargest, fn::Max<Value>{});
    rows.map([](Value x, One most) { return x - most[0]; }, maxima);
    return maxima;
  }

  /// The log of the sum of e^x, after subtract_maximum(). One of the terms that are exactly 1 is
  /// left to log1p, since it would swamp the small ones that make up the log of a likely class.
  static CSL_INLINE auto log_of_sum(Rows& rows) {
    const auto sums = rows.template reduce<2>(
        0,
        [](Two& totals, Value x) {
          totals[0] += x == 0 ? 1 : 0;
          totals[1] += x == 0 ? 0 : exponential(x);
        },
        fn::Add<Value>{});
    return rows.per_row([](Two totals) { return std::log1p((totals[0] - 1) + totals[1]); }, sums);
  }

  static CSL_INLINE Value exponential(Value x) {
    return math::exp2<Value>(x * math::kLog2E<Value>);
  }

  /// Good to 1 ULP.
  static CSL_INLINE Value reciprocal_of(Value x) {
    if constexpr (sizeof(Value) == 4) {
      return math::approximate_reciprocal(x);
    } else {
      return 1 / x;
    }
  }

  /// It is kept a normal number, so that a group of zeros gives zeros.
  static CSL_INLINE float scale_for(Value largest, Value limit) {
    return math::maximum(static_cast<float>(math::divide(largest, limit)), 0x1p-126F);
  }

  static CSL_INLINE void divide(typename Rows::Pack& pack, float scale) {
    const Value factor = math::divide<Value>(1, scale);
    set_lanes(pack, [&](int lane) { return pack[lane] * factor; });
  }

  static CSL_INLINE void store_scale(const ChainTensor& scales, std::uint32_t row,
                                     std::uint32_t group, float scale) {
    store_bits(Addressing<typename Rows::Shape>::row_of(scales, row) +
                   static_cast<int>(group) * scales.lane_stride,
               bit_cast<Bits<sizeof(float)>>(scale));
  }
};

}  // namespace csl::detail
