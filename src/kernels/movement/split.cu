#include "csl/ops/concat.hpp"
#include "engine/core/build.cuh"
#include "engine/movement/join.cuh"
#include "kernels/movement/copy.hpp"

void csl::split(Executor executor, ViewList<AnySpan> outputs, const AnyView& x, Axis axis) {
  detail::Join<detail::kBuiltBackends, AnySpan>(executor, x, outputs, axis)
      .run([&](const AnySpan& output, const AnyView& x_slice) {
        detail::copy_as("split", executor, output, x_slice);
      });
}
