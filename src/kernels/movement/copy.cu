#include "kernels/movement/copy.hpp"

#include "csl/engine/elementwise/elementwise.cuh"
#include "engine/core/build.cuh"
#include "engine/elementwise/planners.hpp"

void csl::detail::copy_as(const char* op, Executor executor, const AnySpan& out, const AnyView& x) {
  require_dtype(op, {"input"}, x.dtype(), {"output"}, out.dtype());
  const std::array<Operand, 2> operands{operand_of(out), operand_of(x)};
  if (!admit_elementwise(op, executor, operands) || is_in_place(operands[0], operands[1])) {
    return;
  }
  Geometry<2> geometry(operands);
  geometry.vectorise(kChunkBytes);
  dispatch_size<kChunkBytes>(geometry.element_size[0], [&](auto size) {
    using Element = Bits<size()>;
    run_elementwise<kBuiltBackends>(op, executor, PackOp<fn::Identity, Element, Element>{},
                                    geometry);
  });
}
