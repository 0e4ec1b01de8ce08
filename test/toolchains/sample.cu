// One of every kind of kernel, and every atomic. .ci/toolchains compiles this in many ways.

#include "csl/atomic.cuh"
#include "csl/csl.hpp"
#include "csl/transform.cuh"
#include "engine/chain/chain_op.cuh"
#include "engine/chain/integer_steps.cuh"
#include "engine/indexing/indexed.cuh"
#include "engine/movement/join.cuh"
#include "engine/movement/pad_plan.hpp"
#include "engine/row_chain/programs.cuh"
#include "engine/rows/lrn_kernel.cuh"
#include "engine/rows/norm_ops.cuh"
#include "engine/rows/reduce_ops.cuh"
#include "engine/rows/run_rows.cuh"
#include "engine/rows/softmax_op.cuh"
#include "engine/windows/pool_ops.cuh"
#include "engine/windows/resize_ops.cuh"
#include "engine/windows/window_kernel.cuh"

namespace csl::detail {

template <class... Body>
std::vector<const void*> kernels_of() {
  return {reinterpret_cast<const void*>(&kernel<Body>)...};
}

std::vector<const void*> compiled_kernels() {
  using WidestChain = ChainOp<FloatSteps<__nv_bfloat16>, 2, 2, 2, 2, 2,
                              2>;  // Its tiled plan is the largest parameter.
  using Concat = JoinPlan<Kernel::concat, LargeTable>;
  using SomeOpcodes = Opcodes<opcode(Action::load, Format::f16), opcode(Action::rope),
                              opcode(Action::softmax), opcode(Action::store)>;
  using KnownNorm = Known<opcode(Action::load, Format::bf16), opcode(Action::rms_norm),
                          opcode(Action::store, Format::f16)>;
  return kernels_of<
      RowChainKernel<ChainShape<float, false>, Interpreted<SomeOpcodes>>,
      RowChainKernel<ChainShape<float, true, true>, KnownNorm>, TiledKernel<WidestChain>,
      TiledKernel<ChainOp<DoubleDoubleSteps, 8, 8, 8, 8, 8, 8>>, WalkKernel<2, Concat>,
      RunKernel<1, Concat>, WalkKernel<4, JoinPlan<Kernel::split, SmallTable>>,
      SlabKernel<2, SlabPlan<false, LargeTable>>, WalkKernel<1, PadPlan<std::int32_t>>,
      IndexedKernel<16>, IndexedKernel<16, __half>, IndexedKernel<2, __half, true>,
      IndexedKernel<8, __nv_bfloat16>, IndexedKernel<16, float>, IndexedKernel<8, double>,
      RegisterRowKernel<SoftmaxOp<__half, false>>, RowKernel<StandardiseOp<__nv_bfloat16, true>>,
      ShortRowKernel<ExtremePositionOp<__nv_bfloat16>>, LrnKernel<float>,
      WindowKernel<MaxPoolOp<__half>, ColumnAccess::packed>,
      WindowKernel<AveragePoolOp<float>, ColumnAccess::spread>,
      WindowKernel<BilinearOp<__half>, ColumnAccess::wide>,
      WindowKernel<IndexedMaxPoolOp<double>, ColumnAccess::direct>>();
}

}  // namespace csl::detail

/// Three inputs, so that it takes all the elementwise kernels.
void fuse(cudaStream_t stream, csl::TensorSpan<__half> out, csl::TensorView<__nv_bfloat16> x,
          csl::TensorView<__nv_fp8_e4m3> y) {
  csl::transform(
      stream, out,
      [] __device__(float a, float b, float c) {
        return csl::fn::Tanh<__half>{}(csl::fn::Relu<>{}(a * b + c));
      },
      x, x, y);
}

template <class... T>
__device__ void add_both_ways(void* memory) {
  (csl::atomic_add(static_cast<T*>(memory), csl::software_atomic_add(static_cast<T*>(memory), T{})),
   ...);
}

__global__ void add_atomically(void* memory) {
  add_both_ways<__half, __half2, __nv_bfloat16, __nv_bfloat162, float, double>(memory);
}
