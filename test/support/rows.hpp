#pragma once

#include <algorithm>

#include "oracle/row_ops.hpp"
#include "support/expect.hpp"

namespace test {

using Values = std::vector<double>;

/// Runs an op without weights on contiguous values, and checks it against the oracle.
inline Values checked(const Runner& run, const oracle::RowOp& op, DType dtype, const Shape& shape,
                      const Values& values, const csl::AnySpan& scratch = {}) {
  const Specimen x = Specimen::of(run, dtype, {shape}, values);
  const csl::Dims out_shape = op.output_shape(shape);
  const Specimen out(run, op.gives_indices() ? DType::i64 : dtype,
                     {Shape(out_shape.begin(), out_shape.end())});
  run([&](csl::Executor e) { op.call(e, {out, {}, scratch, x, {}, {}, {}}); });
  const Values held = x.values();
  require_near(out, dtype,
               op.expect(op.spread(oracle::Doubles(held.data(), shape), shape), {}, {}));
  return numbers(out);
}

inline Values noise(std::int64_t count, double centre, double size) {
  RandomLayouts random(count);
  Values values(count);
  for (double& value : values) {
    value = centre + size * static_cast<double>(random.between(-1000, 1000)) / 1000;
  }
  return values;
}

inline Values scaled(Values values, double factor) {
  std::ranges::transform(values, values.begin(), [&](double x) { return x * factor; });
  return values;
}

/// Rows, one after the other, that each leave the range of a plain sum in a different way.
inline Values extreme_rows(DType dtype, std::int64_t length) {
  const double most = largest(dtype);
  const double least = ulp(dtype, 0);
  Values nearly_constant(length, most / 1024);
  nearly_constant[length / 2] += ulp(dtype, most / 1024);
  Values one_large = noise(length, 0, 1);
  one_large.back() = -most;
  Values one_small(length, 0);
  one_small[1] = least;
  Values every_size = noise(length, 0, 1);
  for (std::int64_t i = 0; i < length; ++i) {
    every_size[i] *=
        std::exp2(std::log2(least) + (std::log2(most) - 1 - std::log2(least)) * i / length);
  }
  Values rows;
  for (const Values& row :
       {noise(length, 0, 1), scaled(noise(length, 0, 1), most),
        scaled(noise(length, 0, 1), std::sqrt(most)), scaled(noise(length, 0, 1000), least),
        scaled(noise(length, 0, 1), std::sqrt(least)), Values(length, most), Values(length, 0),
        nearly_constant, one_large, one_small, every_size}) {
    rows.insert(rows.end(), row.begin(), row.end());
  }
  return rows;
}

}  // namespace test
