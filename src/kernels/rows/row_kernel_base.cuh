#pragma once

#include <cstdint>

#include "line_site.cuh"

namespace csl::detail {

/// What the kernels for RowPlan share: finding a box, loading it and storing it.
template <class Op, Kernel Kind>
struct RowKernelBase {
  static constexpr int kThreads = kMaxRowThreads;
  static constexpr int kRegisters = kRowRegisters<typename Op::Element>;

  RowPlan<Kind> plan;
  Op op;

  [[nodiscard]] Grid grid() const {
    return {plan.blocks, plan.team.threads, plan.shared_bytes, plan.team.cluster};
  }

 protected:
  using T = typename Op::Element;
  using Place = BoxPlace<Op::kOperands>;

  [[nodiscard]] CSL_INLINE Place find_rows(std::uint32_t number) const {
    return plan.grid.advance(plan.grid.template first<Op::kOperands>(), number, 0, plan.kept_rank);
  }

  CSL_INLINE void load(Block block, const Place& box) const {
    const int images = has<kResidual>(box) ? 2 : 1;
    const ImageLoads loads(block, plan.input.is_bulk || plan.residual.is_bulk);
    CSL_NO_UNROLL
    for (int image = 0; image < images; ++image) {
      mover<kRowInput, kResidual>(block, box, image, image == 0 ? plan.input : plan.residual)
          .start_load(loads);
    }
    loads.finish();
    if (images == 2) {
      add_images(block);
      Block::sync();
    }
  }

  CSL_INLINE void store(Block block, const Place& box) const {
    const ImageStores stores(block, plan.output.is_bulk || plan.residual_sum.is_bulk);
    const int images = has<kResidualSum>(box) ? 2 : 1;
    CSL_NO_UNROLL
    for (int image = 0; image < images; ++image) {
      mover<kRowOutput, kResidualSum>(block, box, image,
                                      image == 0 ? plan.output : plan.residual_sum)
          .start_store(stores, box.is_overlapped);
    }
  }

 private:
  template <RowOperand kOperand>
  static CSL_INLINE bool has(const Place& box) {
    return kOperand < Op::kOperands && box.address[kOperand % Op::kOperands] != 0;
  }

  /// For `kFirst` and image 0, or for `kSecond` and image 1.
  template <RowOperand kFirst, RowOperand kSecond>
  [[nodiscard]] CSL_INLINE BoxMover<sizeof(T)> mover(Block block, const Place& box, int image,
                                                     const BoxCopy& copy) const {
    return {block, copy, image == 0 ? box.address[kFirst] : box.address[kSecond % Op::kOperands],
            image_origin(block, kImagesBegin + image * plan.image_bytes, box.address[kRowInput]),
            box.counts};
  }

  /// Leaves the sum in both.
  CSL_INLINE void add_images(Block block) const {
    for (const std::uint32_t chunk : block.share(plan.image_bytes / kChunkBytes)) {
      char* const a = block.shared(block.shared_begin() + kImagesBegin + chunk * kChunkBytes);
      char* const b = a + plan.image_bytes;
      const auto sum =
          map_lanes<T>(fn::Add<T>{}, load_bits<kChunkBytes>(a), load_bits<kChunkBytes>(b));
      store_bits(a, sum);
      store_bits(b, sum);
    }
  }
};

}  // namespace csl::detail
