#include "csl/ops/concat.hpp"

#include "engine/core/build.cuh"
#include "engine/movement/join.cuh"
#include "kernels/movement/copy.hpp"

void csl::concat(Executor executor, const AnySpan& out, ViewList<AnyView> inputs, Axis axis) {
  detail::Join<detail::kBuiltBackends, AnyView>(executor, out, inputs, axis)
      .run([&](const AnyView& input, const AnySpan& out_slice) {
        detail::copy_as("concat", executor, out_slice, input);
      });
}
