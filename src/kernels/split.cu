#include "build.cuh"
#include "copy.hpp"
#include "csl/engine/join.cuh"
#include "csl/ops/concat.hpp"

void csl::split(Executor executor, ViewList<AnySpan> outputs, const AnyView& x, Axis axis) {
  detail::Join<detail::kBuiltBackends, AnySpan>(executor, x, outputs, axis)
      .run([&](const AnySpan& output, const AnyView& window) {
        detail::copy_as("split", executor, output, window);
      });
}
