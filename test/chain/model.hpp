#pragma once

// A chain beside its meaning: each step is added to a csl::Chain, and done on a whole tensor of
// long doubles by its plain formula.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "support/expect.hpp"

namespace test {

/// A value and a bound on its error, in units of the rounding of the type that a chain computes in.
struct Bounded {
  long double value;
  long double error = 0;
};

class Model {
 public:
  using Row = std::vector<Bounded>;

  /// `values` are those of `x`, broadcast to `shape`.
  Model(const csl::AnyView& x, Shape shape, const std::vector<double>& values)
      : chain(x), shape(std::move(shape)) {
    for (const double value : values) {
      elements.push_back({value});
    }
  }

  /// Replaces each element by f(it, its place).
  template <class F>
  void map(const F& f) {
    for (std::size_t i = 0; i < elements.size(); ++i) {
      elements[i] = f(elements[i], i);
      elements[i].error += std::isfinite(elements[i].value) ? std::fabs(elements[i].value) : 0;
    }
  }

  /// Lets `f(row, index)` change each row over the axes from `first` to `last`. `index` is that of
  /// the row's first element.
  template <class F>
  void map_rows(int first, int last, const F& f) {
    Shape outer = shape;
    std::fill(outer.begin() + first, outer.begin() + last + 1, 1);
    const std::int64_t length = count(first, last + 1);
    const std::int64_t stride = count(last + 1, static_cast<int>(shape.size()));
    for_each_index(outer, [&](const Shape& index) {
      Bounded* const begin = &elements[row_major(shape, index)];
      Row row(length);
      for (std::int64_t i = 0; i < length; ++i) {
        row[i] = begin[i * stride];
      }
      f(row, index);
      for (std::int64_t i = 0; i < length; ++i) {
        begin[i * stride] = row[i];
      }
    });
  }

  /// Keeps the first element of each row, after a reduction.
  void keep_first(int first, int last) {
    Shape kept = shape;
    std::fill(kept.begin() + first, kept.begin() + last + 1, 1);
    Row results;
    for_each_index(
        kept, [&](const Shape& index) { results.push_back(elements[row_major(shape, index)]); });
    elements = results;
    shape = kept;
  }

  csl::Chain chain;
  Shape shape;
  Row elements;

 private:
  [[nodiscard]] std::int64_t count(int begin, int end) const {
    return std::accumulate(shape.begin() + begin, shape.begin() + end, std::int64_t{1},
                           std::multiplies<>());
  }
};

/// The error of adding up a row, relative to the terms, as docs/numerics.md gives it.
inline long double summing_error(const Model::Row& row) { return 8 + std::sqrt(row.size()); }

inline Bounded sum_of(const Model::Row& row) {
  Bounded sum{0};
  for (const Bounded& x : row) {
    sum = {sum.value + x.value, sum.error + x.error + summing_error(row) * std::fabs(x.value)};
  }
  return sum;
}

inline long double largest_error(const Model::Row& row) {
  return std::ranges::max_element(row, [](auto a, auto b) { return a.error < b.error; })->error;
}

inline void normalise(Model::Row& row, bool centres, long double epsilon) {
  const auto length = static_cast<long double>(row.size());
  const long double mean = centres ? sum_of(row).value / length : 0;
  long double variance = 0;
  for (const Bounded& x : row) {
    variance += (x.value - mean) * (x.value - mean) / length;
  }
  const long double scale = 1 / std::sqrt(variance + epsilon);
  const long double error = summing_error(row) + 2 * largest_error(row) * scale;
  for (Bounded& x : row) {
    x.value = (x.value - mean) * scale;
    x.error = error * (1 + std::fabs(x.value));
  }
}

/// Returns the log of the sum of the exponentials.
inline Bounded take_log_softmax(Model::Row& row) {
  const long double most =
      std::ranges::max_element(row, [](auto a, auto b) { return a.value < b.value; })->value;
  long double sum = 0;
  for (const Bounded& x : row) {
    sum += std::exp(x.value - most);
  }
  const long double error = summing_error(row) + 2 * largest_error(row);
  for (Bounded& x : row) {
    x.value -= most + std::log(sum);
    x.error = error + (std::isfinite(x.value) ? 2 * std::fabs(x.value) : 0);
  }
  return {most + std::log(sum), error + std::fabs(most)};
}

inline void take_softmax(Model::Row& row) {
  take_log_softmax(row);
  for (Bounded& x : row) {
    x = {std::exp(x.value), x.error * std::exp(x.value)};
  }
}

/// Fails the test unless each element of a float tensor is within its error, and one rounding, of
/// the model's. `unit` is the rounding of the chain's steps.
inline void require_near(const Specimen& actual, const Model::Row& expected, double unit) {
  const DType dtype = actual.span().dtype();
  const std::vector<double> values = actual.values();
  REQUIRE(values.size() == expected.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto exact = static_cast<double>(expected[i].value);
    // A transcendental result below the least normal float may flush to zero.
    const long double allowed = ulp(dtype, exact) + unit * expected[i].error + 0x1p-100;
    if (!identical(values[i], rounded(dtype, exact)) &&
        !(std::fabs(values[i] - exact) <= allowed)) {
      FAIL("element " << i << " is " << values[i] << " and not " << exact << " +- " << allowed);
    }
  }
}

}  // namespace test
