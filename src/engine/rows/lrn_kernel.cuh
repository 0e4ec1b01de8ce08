#pragma once

// Local response normalisation on a RowPlan. A row is the channels at one place, and must lie whole
// in one tile. Each thread takes a *stretch* of consecutive channels, slides along it in batches of
// eight, and overwrites it with the results, so no second shared tile is needed. The neighbours
// beyond the ends of a stretch belong to other threads, so every thread reads them into registers
// before any thread writes.

#include <cstdint>

#include "engine/core/lrn_formula.cuh"
#include "engine/rows/row_kernel_base.cuh"
#include "engine/rows/thread_group.cuh"

namespace csl::detail {

/// The most neighbours on each side of a channel that the kernel supports.
inline constexpr int kMaxLrnReach = 5;

/// LRN's parameters, in the form that RowKernelBase expects of an op.
template <class T>
struct LrnRows {
  using Element = T;
  static constexpr int kOperands = kRowOutput + 1;

  LrnFormula<T> formula;
  int reach;  ///< The neighbours on each side of a channel.
};

/// For f16 this kernel never falls back from LrnFormula::fast_path() to slow_path(), so it may be
/// used only if the formula always_holds_for_f16().
template <class T>
struct LrnKernel : RowKernelBase<LrnRows<T>, Kernel::rows> {
  CSL_INLINE void operator()(Block block) const {
    const RowPlanBody& plan = this->plan;
    const auto tile = this->find_rows(block.index());
    TileLoads loads = this->prepare_loads(block);
    block.await_inputs();
    this->load(block, loads, tile);

    PerThread<Stretch> stretches;
    block.as_threads(plan.group.threads, [&](std::uint32_t thread) {
      const ThreadRank rank(plan.group, thread);
      const FragmentPlace place =
          RowContext(plan, tile, rank.row, 0)
              .fragment_place(block, rank.in_group, plan.group.group_threads());
      stretches[thread].start(block, place, plan.has_packs);
    });
    Block::sync();
    block.as_threads(plan.group.threads,
                     [&](std::uint32_t thread) { slide<kMaxLrnReach>(block, stretches[thread]); });
    this->store(block, tile);
  }

 private:
  static constexpr int kBatch = 8;
  using Batch = Lanes<T, kBatch>;

  /// A thread's part of a segment: the positions from `begin` to `end`, in whole batches except at
  /// the segment's end. `before` and `after` are the batches on either side, as they were before
  /// any thread wrote.
  struct Stretch {
    FragmentPlace segment;
    bool has_packs;
    int begin;
    int end;
    Batch before;
    Batch after;

    CSL_INLINE void start(Block block, const FragmentPlace& place, bool is_contiguous) {
      segment = place;
      has_packs = is_contiguous && place.shared_address % kChunkBytes == 0;
      // An odd number of batches keeps contiguous stretches in different banks.
      const std::uint32_t odd = place.stride == sizeof(T) ? 1 : 0;
      const auto each =
          static_cast<int>((ceil_div(place.length, place.threads * kBatch) | odd) * kBatch);
      begin = static_cast<int>(place.rank) * each;
      end = lesser(begin + each, static_cast<int>(place.length));
      before = begin > 0 && begin < end ? read(block, begin - kBatch) : Batch{};
      after = end == begin + each ? read(block, end) : Batch{};
    }

    [[nodiscard]] CSL_INLINE char* at(Block block, int position) const {
      return block.shared(segment.shared_address + position * segment.stride);
    }

    /// The batch at `position`, with zeros for whatever lies beyond the segment's end.
    [[nodiscard]] CSL_INLINE Batch read(Block block, int position) const {
      const int count = static_cast<int>(segment.length) - position;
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

  /// Computes a stretch. It first recurses until `kReach` is the op's reach, so that the sum over
  /// the neighbours is unrolled.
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
        return this->op.formula.fast_path(holds, here[k], squares);
      };
      stretch.write(block, position, Batch::of(result_at));
      // The fast formula was out of its range somewhere, so compute the batch again.
      if (CSL_UNLIKELY(kNeedsScaling<T> && !holds)) {
        const Batch batches[] = {before, here, after};
        CSL_NO_UNROLL
        for (int k = 0; k < lesser(kBatch, stretch.end - position); ++k) {
          const auto read = [&](int i) { return batches[i / kBatch][i % kBatch]; };
          const int centre = kBatch + k;
          const Wide<T> result =
              this->op.formula.slow_path(read(centre), centre - kReach, centre + kReach + 1, read);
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
