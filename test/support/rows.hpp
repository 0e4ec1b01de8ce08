#pragma once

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

}  // namespace test
