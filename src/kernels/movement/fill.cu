#include "kernels/movement/fill.hpp"

#include "csl/engine/elementwise/elementwise.cuh"
#include "csl/ops/fill.hpp"
#include "engine/core/build.cuh"

std::uint64_t csl::detail::bit_pattern(DType dtype, Scalar value) {
  std::uint64_t pattern = 0;
  dispatch("fill", AllTypes{}, dtype, [&](auto tag) {
    using T = typename decltype(tag)::type;
    const T element = value.visit([](auto number) { return numeric_cast<T>(number); });
    pattern = bit_cast<std::uint64_t>(splat<8>(bit_cast<Bits<sizeof(T)>>(element)));
  });
  return pattern;
}

void csl::detail::fill_as(const char* op, Executor executor, const AnySpan& out, Scalar value) {
  const std::array<Operand, 1> operands{operand_of(out)};
  if (!admit_elementwise(op, executor, operands)) {
    return;
  }
  const auto pattern = bit_cast<Bits<8>>(bit_pattern(out.dtype(), value));
  Geometry<1> geometry(operands);
  geometry.vectorise(sizeof(pattern));
  dispatch_size<sizeof(pattern)>(geometry.element_size[0], [&](auto size) {
    using Element = Bits<size()>;
    const PackOp<fn::Constant<Element>, Element> constant({lane_of<size()>(pattern, 0)});
    run_elementwise<kBuiltBackends>(op, executor, constant, geometry);
  });
}

void csl::fill(Executor executor, const AnySpan& out, Scalar value) {
  detail::fill_as("fill", executor, out, value);
}
