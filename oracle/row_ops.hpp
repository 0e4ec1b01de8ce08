#pragma once

// Softmax, the norms and the reductions: how to call each, and what it must give.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "csl/csl.hpp"
#include "oracle/expected.hpp"

namespace oracle {

// clang-format off
enum class RowKind : std::uint8_t {
  softmax, log_softmax, l1_normalize, l2_normalize, mean_variance_norm,
  layer_norm, add_layer_norm, rms_norm, add_rms_norm, group_norm,
  reduce_sum, reduce_mean, reduce_max, reduce_min, argmax, argmin,
};

inline constexpr const char* kRowNames[] = {
  "softmax", "log_softmax", "l1_normalize", "l2_normalize", "mean_variance_norm",
  "layer_norm", "add_layer_norm", "rms_norm", "add_rms_norm", "group_norm",
  "reduce_sum", "reduce_mean", "reduce_max", "reduce_min", "argmax", "argmin",
};
// clang-format on

struct RowViews {
  csl::AnySpan out;
  csl::AnySpan sum;
  csl::AnySpan scratch;
  csl::AnyView x;
  csl::AnyView residual;
  csl::AnyView weight;
  csl::AnyView bias;
};

struct RowOp {
  static constexpr double kEpsilon = 1e-5;

  RowKind kind;
  csl::Dims axes;  ///< Rising and not negative. For group_norm, those of grouped() from 2 on.
  std::int64_t groups = 1;
  /// NaN for kEpsilon, or for 0 in l1_normalize and l2_normalize.
  double given_epsilon = NAN;

  [[nodiscard]] double epsilon() const {
    const double usual = takes_one_axis() ? 0 : kEpsilon;
    return std::isnan(given_epsilon) ? usual : given_epsilon;
  }

  [[nodiscard]] bool reduces() const { return kind >= RowKind::reduce_sum; }
  [[nodiscard]] bool gives_indices() const { return kind >= RowKind::argmax; }
  [[nodiscard]] bool has_weight() const { return kind >= RowKind::layer_norm && !reduces(); }
  [[nodiscard]] bool has_bias() const {
    return has_weight() && kind != RowKind::rms_norm && kind != RowKind::add_rms_norm;
  }
  [[nodiscard]] bool adds() const {
    return kind == RowKind::add_layer_norm || kind == RowKind::add_rms_norm;
  }
  [[nodiscard]] bool takes_one_axis() const { return kind < RowKind::mean_variance_norm; }
  [[nodiscard]] bool is_reduced(int axis) const {
    return std::ranges::find(axes, axis) != axes.end();
  }

  [[nodiscard]] csl::Dims output_shape(csl::Dims shape) const {
    for (const std::int64_t axis : reduces() ? axes : csl::Dims()) {
      shape[axis] = 1;
    }
    return shape;
  }

  /// An operand of a call on a tensor of `shape`, over the axes that `axes` counts.
  template <class View>
  [[nodiscard]] View spread(View view, csl::Dims shape) const {
    if (kind != RowKind::group_norm) {
      return view.broadcast_to(shape);
    }
    while (view.rank() < shape.size() - 1) {
      view = view.unsqueezed(view.rank());
    }
    view = view.broadcast_to(shape);
    shape.insert(2, shape[1] / groups);
    shape[1] = groups;
    return view.reshaped(shape);
  }

  void call(csl::Executor e, const RowViews& v) const {
    const auto axis = static_cast<int>(axes[0]);
    switch (kind) {  // clang-format off
      case RowKind::softmax: csl::softmax(e, v.out, v.x, axis, v.scratch); break;
      case RowKind::log_softmax: csl::log_softmax(e, v.out, v.x, axis, v.scratch); break;
      case RowKind::l1_normalize: csl::l1_normalize(e, v.out, v.x, axis, epsilon(), v.scratch); break;
      case RowKind::l2_normalize: csl::l2_normalize(e, v.out, v.x, axis, epsilon(), v.scratch); break;
      case RowKind::mean_variance_norm: csl::mean_variance_norm(e, v.out, v.x, axes, epsilon(), v.scratch); break;
      case RowKind::layer_norm: csl::layer_norm(e, v.out, v.x, v.weight, v.bias, epsilon(), axis, v.scratch); break;
      case RowKind::add_layer_norm: csl::add_layer_norm(e, v.out, v.sum, v.x, v.residual, v.weight, v.bias, epsilon(), axis, v.scratch); break;
      case RowKind::rms_norm: csl::rms_norm(e, v.out, v.x, v.weight, epsilon(), axis, v.scratch); break;
      case RowKind::add_rms_norm: csl::add_rms_norm(e, v.out, v.sum, v.x, v.residual, v.weight, epsilon(), axis, v.scratch); break;
      case RowKind::group_norm: csl::group_norm(e, v.out, v.x, groups, v.weight, v.bias, epsilon(), v.scratch); break;
      case RowKind::reduce_sum: csl::reduce_sum(e, v.out, v.x, axes, v.scratch); break;
      case RowKind::reduce_mean: csl::reduce_mean(e, v.out, v.x, axes, v.scratch); break;
      case RowKind::reduce_max: csl::reduce_max(e, v.out, v.x, axes, v.scratch); break;
      case RowKind::reduce_min: csl::reduce_min(e, v.out, v.x, axes, v.scratch); break;
      case RowKind::argmax: csl::argmax(e, v.out, v.x, axes, v.scratch); break;
      case RowKind::argmin: csl::argmin(e, v.out, v.x, axes, v.scratch); break;
    }  // clang-format on
  }

  /// For spread() operands, of which the weight and the bias may be empty. With a residual, `x` is
  /// the sum.
  [[nodiscard]] Expected expect(const Doubles& x, const Doubles& weight,
                                const Doubles& bias) const {
    const csl::Layout places(x.shape());
    csl::Dims kept = x.shape();
    csl::Dims reduced = x.shape();
    for (int axis = 0; axis < x.rank(); ++axis) {
      (is_reduced(axis) ? kept : reduced)[axis] = 1;
    }
    const csl::Layout rows(kept, places.strides());
    const csl::Layout in_row(reduced, places.strides());

    Expected results(reduces() ? rows.size() : x.size());
    std::vector<double> row(in_row.size());
    const double growth = 1 + std::sqrt(row.size()) / 8;  // Of the error of a long sum.
    for (std::int64_t r = 0; r < rows.size(); ++r) {
      const auto place = [&, first = rows.offset_of(r)](std::size_t i) {
        return first + in_row.offset_of(static_cast<std::int64_t>(i));
      };
      for (std::size_t i = 0; i < row.size(); ++i) {
        row[i] = x[place(i)];
      }
      const Row summary(row, kind);
      if (reduces()) {
        results[r] = reduce(summary, row);
        results[r].scale *= growth;
      }
      for (std::size_t i = 0; i < row.size() && !reduces(); ++i) {
        const Exact plain = normalise(summary, row[i]);
        const long double w = weight.empty() ? 1 : weight[place(i)];
        const long double b = bias.empty() ? 0 : bias[place(i)];
        results[place(i)] = {plain.value * w + b,
                             plain.scale * growth * std::fabs(w) + std::fabs(b)};
      }
    }
    return results;
  }

 private:
  struct Row {
    long double count;
    long double sum = 0;
    long double sizes = 0;
    long double squares = 0;
    long double first;
    long double mean_from_first = 0;
    long double variance = 0;
    long double others = 0;  ///< The sum of e^(x - extreme), but for the first extreme's 1.
    long double others_scale = 0;
    bool adds_exactly = true;  ///< As small whole numbers do.
    std::size_t first_extreme = 0;
    long double extreme;

    Row(const std::vector<double>& row, RowKind kind) : count(row.size()), first(row[0]) {
      const bool wants_least = kind == RowKind::reduce_min || kind == RowKind::argmin;
      for (std::size_t i = 0; i < row.size(); ++i) {
        const long double x = row[i];
        sum += x;
        mean_from_first += (x - first) / count;
        sizes += std::fabs(x);
        squares += x * x;
        adds_exactly = adds_exactly && x == std::floor(x) && sizes < 0x1p24;
        const double best = row[first_extreme];
        if (!std::isnan(best) && (std::isnan(x) || (wants_least ? x < best : x > best))) {
          first_extreme = i;
        }
      }
      extreme = row[first_extreme];
      others = std::isfinite(extreme) ? 0 : NAN;
      for (std::size_t i = 0; i < row.size(); ++i) {
        variance += from_mean(row[i]) * from_mean(row[i]) / count;
        const long double gap = row[i] - extreme;
        if (kind <= RowKind::log_softmax && i != first_extreme && gap != -INFINITY) {
          others += std::exp(gap);
          others_scale += std::exp(gap) * (1 - gap);
        }
      }
    }

    [[nodiscard]] long double from_mean(long double x) const { return x - first - mean_from_first; }
  };

  [[nodiscard]] Exact reduce(const Row& row, const std::vector<double>& values) const {
    switch (kind) {  // clang-format off
      case RowKind::reduce_sum: return {row.sum, row.adds_exactly ? 0x1p-100 : row.sizes};
      case RowKind::reduce_mean: return {row.sum / row.count, row.sizes / row.count};
      default: return {gives_indices() ? static_cast<double>(row.first_extreme) : values[row.first_extreme]};
    }  // clang-format on
  }

  [[nodiscard]] Exact normalise(const Row& row, long double x) const {
    const auto over = [&](long double divisor) {
      return divisor == 0 && takes_one_axis() ? Exact{0}
                                              : Exact{x / divisor, 2 * std::fabs(x / divisor)};
    };
    const auto centred = [&](long double deviation) {
      const long double value = row.from_mean(x) / deviation;
      return Exact{value, 1 + 2 * std::fabs(value)};
    };
    const long double gap = x - row.extreme;
    switch (kind) {
      case RowKind::softmax: {
        const long double value = std::exp(gap) / (1 + row.others);
        return {value, value == 0 ? 0 : value * (2 - gap)};
      }
      case RowKind::log_softmax: {
        const long double value = gap - std::log1p(row.others);
        return {value, std::min(row.others_scale, 1.0L) - value};
      }
      case RowKind::l1_normalize:
        return over(std::max<long double>(row.sizes, epsilon()));
      case RowKind::l2_normalize:
        return over(std::max<long double>(std::sqrt(row.squares), epsilon()));
      case RowKind::rms_norm:
      case RowKind::add_rms_norm:
        return over(std::sqrt(row.squares / row.count + epsilon()));
      case RowKind::mean_variance_norm:
        return centred(std::sqrt(row.variance) + epsilon());
      default:
        return centred(std::sqrt(row.variance + epsilon()));
    }
  }
};

}  // namespace oracle
