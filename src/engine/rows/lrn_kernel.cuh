#pragma once

// LRN on a RowPlan whose rows are the channels, each whole in a tile. A thread slides along its own
// stretch of a line and overwrites it, so the tile needs no second image.

#include <cstdint>

#include "engine/core/lrn_formula.cuh"
#include "engine/rows/row_kernel_base.cuh"
#include "engine/rows/thread_group.cuh"

namespace csl::detail {

/// The furthest neighbour that the kernel serves.
inline constexpr int kMaxLrnReach = 5;

/// For its RowKernelBase.
template <class T>
struct LrnRows {
  using Element = T;
  static constexpr int kOperands = kRowOutput + 1;

  LrnFormula<T> formula;
  int reach;
};

/// For f16 it leaves out the test of each result, so it serves only a formula that always holds.
template <class T>
struct LrnKernel : RowKernelBase<LrnRows<T>, Kernel::rows> {
  CSL_INLINE void operator()(Block block) const {
    const RowPlanBody& plan = this->plan;
    const auto tile = this->find_rows(block.index());
    TileLoads loads = this->prepare_loads(block);
    block.await_inputs();
    this->load(block, loads, tile);

    PerThread<Stretch> stretches;
    block.as_threads(plan.team.threads, [&](std::uint32_t thread) {
      const ThreadRank seat(plan.team, thread);
      const FragmentPlace share =
          RowContext(plan, tile, seat.row, 0).share(block, seat.member, plan.team.members());
      stretches[thread].start(block, share, plan.has_packs);
    });
    Block::sync();
    block.as_threads(plan.team.threads,
                     [&](std::uint32_t thread) { slide<kMaxLrnReach>(block, stretches[thread]); });
    this->store(block, tile);
  }

 private:
  static constexpr int kBatch = 8;
  using Batch = Lanes<T, kBatch>;

  /// Whole batches of a line, with those on either side as they were before any thread wrote.
  struct Stretch {
    FragmentPlace line;
    bool has_packs;
    int begin;
    int end;
    Batch before;
    Batch after;

    CSL_INLINE void start(Block block, const FragmentPlace& share, bool is_contiguous) {
      line = share;
      has_packs = is_contiguous && share.image % kChunkBytes == 0;
      // An odd number of batches keeps contiguous stretches in different banks.
      const std::uint32_t odd = share.stride == sizeof(T) ? 1 : 0;
      const auto each =
          static_cast<int>((ceil_div(share.length, share.members * kBatch) | odd) * kBatch);
      begin = static_cast<int>(share.member) * each;
      end = lesser(begin + each, static_cast<int>(share.length));
      before = begin > 0 && begin < end ? read(block, begin - kBatch) : Batch{};
      after = end == begin + each ? read(block, end) : Batch{};
    }

    [[nodiscard]] CSL_INLINE char* at(Block block, int position) const {
      return block.shared(line.image + position * line.stride);
    }

    /// Zeros stand in for what lies past the line.
    [[nodiscard]] CSL_INLINE Batch read(Block block, int position) const {
      const int count = static_cast<int>(line.length) - position;
      const auto element = [&](int k) {
        return widen_lane<T>(load_bits<sizeof(T)>(at(block, position + k)), 0);
      };
      if (count < kBatch) {
        return Batch::of([&](int k) { return k < count ? element(k) : 0; });
      }
      if (has_packs) {
        return Batch::of([&](int k) {
          return widen_lane<T>(
              load_bits<kChunkBytes>(at(block, position) + k / kPackLanes<T> * kChunkBytes),
              k % kPackLanes<T>);
        });
      }
      return Batch::of(element);
    }

    CSL_INLINE void write(Block block, int position, const Batch& batch) const {
      const auto bits = batch.pack();
      const auto write_elements = [&](int count) {
        CSL_UNROLL
        for (int k = 0; k < kBatch; ++k) {
          if (k < count) {
            store_bits(at(block, position + k), lane_of<sizeof(T)>(bits, k));
          }
        }
      };
      if (end - position < kBatch) {
        write_elements(end - position);
      } else if (has_packs) {
        CSL_UNROLL
        for (int pack = 0; pack < kBatch / kPackLanes<T>; ++pack) {
          store_bits(at(block, position) + pack * kChunkBytes, lane_of<kChunkBytes>(bits, pack));
        }
      } else {
        write_elements(kBatch);
      }
    }
  };

  template <int kReach>
  CSL_INLINE void slide(Block block, const Stretch& stretch) const {
    if constexpr (kReach > 1) {
      if (this->op.reach < kReach) {
        slide<kReach - 1>(block, stretch);
        return;
      }
    }
    Batch before = stretch.before;
    Batch here = stretch.begin < stretch.end ? stretch.read(block, stretch.begin) : Batch{};
    CSL_NO_UNROLL
    for (int position = stretch.begin; position < stretch.end; position += kBatch) {
      const Batch after =
          position + kBatch < stretch.end ? stretch.read(block, position + kBatch) : stretch.after;
      bool holds = true;
      const auto result_at = [&](int k) {
        Wide<T> squares = 0;
        CSL_UNROLL
        for (int at = k - kReach; at <= k + kReach; ++at) {
          const Batch& beside = at < 0 ? before : after;
          const Wide<T> x = at >= 0 && at < kBatch ? here[at] : beside[(at + kBatch) % kBatch];
          squares = std::fma(x, x, squares);
        }
        return this->op.formula.fast(holds, here[k], squares);
      };
      stretch.write(block, position, Batch::of(result_at));
      if (CSL_UNLIKELY(kNeedsScaling<T> && !holds)) {
        const Batch batches[] = {before, here, after};
        CSL_NO_UNROLL
        for (int k = 0; k < lesser(kBatch, stretch.end - position); ++k) {
          const auto read = [&](int i) { return batches[i / kBatch][i % kBatch]; };
          const int centre = kBatch + k;
          const Wide<T> result =
              this->op.formula.careful(read(centre), centre - kReach, centre + kReach + 1, read);
          store_bits(stretch.at(block, position + k),
                     bit_cast<Bits<sizeof(T)>>(numeric_cast<T>(result)));
        }
      }
      before = here;
      here = after;
    }
  }
};

}  // namespace csl::detail
