// The chains that many models use, each compiled with its instructions known. Any other chain runs
// on an interpreter, and gives the same bits as it would here.

#include "kernels/chain/row_kernels.cuh"

namespace csl::detail {
namespace {

constexpr Opcode load(Format format) { return opcode(Action::load, format); }
constexpr Opcode add(Format format) { return opcode(Action::add, format); }
constexpr Opcode mul(Format format) { return opcode(Action::mul, format); }
constexpr Opcode store(Format format) { return opcode(Action::store, format); }
constexpr Opcode rope(Format table) { return opcode(Action::rope, table); }

constexpr Format kF32 = Format::f32;
constexpr Format kNumber = Format::number;
constexpr Format kScalar = Format::scalar;
constexpr Opcode kSave = opcode(Action::save);
constexpr Opcode kWhere = opcode(Action::where, Format::boolean);
constexpr Opcode kMask = opcode(Action::mask);
constexpr Opcode kSilu = opcode(Action::silu);
constexpr Opcode kRmsNorm = opcode(Action::rms_norm);
constexpr Opcode kLayerNorm = opcode(Action::layer_norm);
constexpr Opcode kSoftmax = opcode(Action::softmax);
constexpr Opcode kSum = opcode(Action::reduce_sum);
constexpr Opcode kScale = opcode(Action::dynamic_scale);

template <Opcode... Codes>
using Along = RowChainKernel<ChainShape<float, false, true>, Known<Codes...>>;
template <Opcode... Codes>
using Across = RowChainKernel<ChainShape<float, true, true>, Known<Codes...>>;

/// For activations of the 16-bit format H.
// clang-format off
template <Format H>
using Table = TypeList<
    Along<load(H), kRmsNorm, mul(H), store(H)>,
    Along<load(H), kLayerNorm, mul(H), add(H), store(H)>,
    Along<load(H), kSoftmax, store(H)>,
    Along<load(H), add(H), store(H), kRmsNorm, mul(H), store(H)>,
    Along<load(H), add(H), store(H), kRmsNorm, mul(H), kScale, store(Format::e4m3)>,
    Along<load(H), kSilu, mul(H), kScale, store(Format::e4m3)>,
    Along<load(H), rope(kF32), store(H)>,
    Along<load(H), kRmsNorm, mul(H), rope(kF32), store(H)>,
    Along<load(H), mul(kNumber), kWhere, kSoftmax, store(H)>,
    Along<load(H), mul(kNumber), kMask, kSoftmax, store(H)>,
    Along<load(H), add(H), add(H), kLayerNorm, mul(kF32), add(kF32), store(H)>,
    // A gated residual and an adaptive layer norm, as in diffusion transformers.
    Along<load(H), mul(H), add(H), store(H), kLayerNorm, opcode(Action::mul_sum, H), add(H), store(H)>,
    // Squeeze and excitation, and the residual after it.
    Along<load(H), kSave, load(kScalar), opcode(Action::sigmoid), mul(Format::saved), add(H), opcode(Action::relu), store(H)>,
    // A norm over the channels of NCHW, as in ConvNeXt and SAM.
    Across<load(H), kLayerNorm, mul(kScalar), add(kScalar), opcode(Action::gelu), store(H)>,
    // The weighted sum of a mixture of experts, and a shared expert.
    Across<load(H), mul(kScalar), kSum, add(H), store(H)>,
    // The mean of a distribution over bins, as in YOLO's boxes.
    Across<load(H), kSoftmax, mul(kScalar), kSum, store(H)>>;
// clang-format on

template <bool kIsWanted, Format H>
using TableIf = std::conditional_t<kIsWanted && CSL_KNOWN_CHAINS != 0, Table<H>, TypeList<>>;

}  // namespace

bool launch_known(const Target& target, RowChainPlan& plan, const Instructions& instructions) {
  return launch_first_that_serves(
      TableIf<kIsBuilt<__nv_bfloat16>, Format::bf16>{} + TableIf<kIsBuilt<__half>, Format::f16>{},
      target, plan, instructions);
}

}  // namespace csl::detail
