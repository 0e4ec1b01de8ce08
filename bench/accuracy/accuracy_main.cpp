// csl_accuracy: prints the table of docs/accuracy.md, and fails if an op breaks its bound.

#include <cstdio>
#include <cstring>
#include <iostream>
#include <print>
#include <random>
#include <vector>

#include "accuracy.hpp"

namespace bench {
namespace {

/// Half are any bit pattern, and half lie where the functions bend.
std::vector<double> sample_doubles() {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): the table is repeatable.
  std::vector<double> values(1 << 19);
  for (std::size_t i = 0; i < values.size(); i += 2) {
    const std::uint64_t bits = random();
    std::memcpy(&values[i], &bits, sizeof(bits));
    values[i + 1] = std::ldexp(static_cast<double>(static_cast<std::int64_t>(random())),
                               -59 - static_cast<int>(bits % 6));
  }
  return values;
}

/// The reference needs long double, and so the CPU.
WorstError worst_of_doubles(const oracle::Op& op, const oracle::Promise& promise) {
  static const std::vector<double> kInputs = sample_doubles();
  const csl::Stream stream;
  csl::Tensor<double> values(stream, {kInputs.size()});
  values.upload(kInputs);
  op.call(stream, values, {values}, promise.parameters);
  const std::vector<double> results = values.download();
  const oracle::FloatFormat format(csl::DType::f64);
  WorstError worst{};
  for (std::size_t i = 0; i < results.size(); ++i) {
    const auto error =
        static_cast<double>(promise.error<long double>(format, kInputs[i], results[i]));
    worst = error > worst.ulps ? WorstError{error, kInputs[i]} : worst;
  }
  return worst;
}

/// Returns whether the op keeps its bounds.
bool print_row(const oracle::Op& op) {
  using csl::DType;
  bool kept = true;
  std::print("| `{}` |", op.name);
  for (const DType dtype : {DType::f16, DType::bf16, DType::f32, DType::f64}) {
    const oracle::Promise promise = op.promise(dtype);
    const WorstError worst = dtype == DType::f64 ? worst_of_doubles(op, promise)
                                                 : worst_of_all_inputs(op, promise, dtype);
    std::print(" {:.2g} |", worst.ulps);
    if (worst.ulps > promise.bound(oracle::FloatFormat(dtype))) {
      std::println(stderr, "{} in {} is {:g} ULP off at {:.17g}", op.name, to_string(dtype),
                   worst.ulps, worst.input);
      kept = false;
    }
  }
  std::puts("");
  return kept;
}

}  // namespace
}  // namespace bench

int main() {
  try {
    std::println("Measured on one {}.\n\n| Op | f16 | bf16 | f32 | f64 |\n|---|---|---|---|---|",
                 csl::device_name());
    bool kept = true;
    for (const oracle::Op& op : oracle::catalog()) {
      kept = (!op.is_function() || bench::print_row(op)) && kept;
    }
    return kept ? 0 : 1;
  } catch (const std::exception& error) {
    std::cerr << "csl_accuracy: " << error.what() << '\n';
    return 2;
  }
}
