#pragma once

// The general kernel for RowPlan (row_plan.hpp). A block works on one tile of rows. It loads a
// shared tile for each of its steps, and each thread reduces its fragment of that tile into a
// running state. The thread groups then combine their states. A reduction stores one result for
// each row. Any other op runs its epilogue on the shared tile and stores it, loading the tiles of
// earlier steps again.
//
// With scratch memory, the same kernel also makes the launches that write states there and read
// them back; see plan_rows().

#include <cstdint>

#include "engine/rows/row_kernel_base.cuh"
#include "engine/rows/thread_group.cuh"

namespace csl::detail {

/// Each thread belongs to one thread group, and so works on one row.
template <class Op>
struct RowKernel : RowKernelBase<Op, Kernel::rows> {
  /// Spills are slow here, as shared memory leaves little L1. An op with both a residual and a
  /// large state needs more registers to avoid them.
  static constexpr int kRegisters =
      greater(kRowRegisters<typename Op::Element>,
              Op::kOperands > kResidual && sizeof(typename Op::State) >= kChunkBytes ? 72 : 0);

  CSL_INLINE void operator()(Block block) const {
    const RowPlanBody& plan = this->plan;
    // A launch that reads the rows again starts with those that are likeliest to be in L2.
    const std::uint32_t number =
        plan.states_to_read > 0 ? plan.blocks - 1 - block.index() : block.index();
    const std::uint32_t split = number % plan.splits;
    Work work{block, this->prepare_loads(block), number / plan.splits, split};
    find_step(work);
    block.as_threads(plan.group.threads, [&](std::uint32_t thread) {
      work.ranks[thread] = ThreadRank(plan.group, thread);
    });
    const ThreadGroup<State> group(block, plan.group, work.ranks, split);
    block.await_inputs();

    plan.states_to_read > 0 ? read_states(work) : thread_reduce(work);
    group.combine(work.states);
    if (plan.writes_state || Op::kReduces) {
      write_rows(work, split);
    } else if constexpr (!Op::kReduces) {
      write_elements(work);
    }
  }

 private:
  using T = typename Op::Element;
  using State = typename Op::State;
  using Context = RowContext<Op::kOperands>;

  /// What a block keeps from one phase of the kernel to the next.
  struct Work {
    Block block;
    TileLoads loads;
    std::uint32_t rows;  ///< The number of the block's tile of rows.
    std::uint32_t step;  ///< The current step along those rows.
    TilePlace<Op::kOperands> tile{};
    PerThread<ThreadRank> ranks{};
    PerThread<State> states{};
    PerThread<bool> is_halved{};  ///< Of the fragments in the current shared tile.
  };

  CSL_INLINE void find_step(Work& work) const {
    const RowPlanBody& plan = this->plan;
    work.tile =
        plan.grid.advance(this->find_rows(work.rows), work.step, plan.kept_rank, plan.grid.rank());
  }

  /// Moves on by `steps`, or returns false if the row has no such step. To go backwards, pass a
  /// negative number that has wrapped around.
  CSL_INLINE bool move_on(Work& work, std::uint32_t steps) const {
    if (work.step + steps >= this->plan.steps) {
      return false;
    }
    work.step += steps;
    find_step(work);
    work.loads.release_tiles();
    return true;
  }

  /// Calls `visit(thread, fragment, context)` for each thread that has elements in the tile.
  template <class Visit>
  CSL_INLINE void visit_fragments(Work& work, const Visit& visit) const {
    const FastDivisor& threads_per_segment = this->plan.threads_per_segment;
    work.block.as_threads(this->plan.group.threads, [&](std::uint32_t thread) {
      const ThreadRank& rank = work.ranks[thread];
      const Context context(this->plan, work.tile, rank.row, rank.in_group / threads_per_segment);
      FragmentPlace place = context.fragment_place(work.block, rank.in_group % threads_per_segment,
                                                   threads_per_segment.value());
      place.is_halved = work.is_halved[thread];
      const auto visit_any = [&](const auto& fragment) {
        if (fragment.first() < place.length) {
          visit(thread, fragment, context);
        }
      };
      this->plan.has_packs ? visit_any(PackedFragment<T>(work.block, place))
                           : visit_any(SteppedFragment<T>(work.block, place));
    });
  }

  CSL_INLINE void load_tile(Work& work) const {
    const bool overflows = this->load(work.block, work.loads, work.tile);
    if constexpr (Op::kOperands > kResidual) {
      work.block.as_threads(this->plan.group.threads,
                            [&](std::uint32_t thread) { work.is_halved[thread] = false; });
      if (CSL_UNLIKELY(overflows)) {
        visit_fragments(
            work, [&](std::uint32_t thread, const auto& fragment, const Context& /*context*/) {
              work.is_halved[thread] = halve_if_overflowed(fragment, this->plan.tile_bytes);
            });
      }
    }
  }

  /// Reduces all of this block's steps into each thread's state. The last step's tile stays loaded.
  CSL_INLINE void thread_reduce(Work& work) const {
    do {
      load_tile(work);
      visit_fragments(
          work, [&](std::uint32_t thread, const auto& fragment, const Context& context) {
            const State state = this->op.thread_reduce(fragment, context);
            const bool is_first_step = work.step < this->plan.splits.value();
            work.states[thread] = is_first_step ? state : work.states[thread].combine(state);
          });
    } while (move_on(work, this->plan.splits.value()));
  }

  /// Runs the epilogue on each of this block's steps, and stores the results. After thread_reduce()
  /// it goes backwards, since the last step is still loaded and those just before it are the
  /// likeliest to be in L2.
  CSL_INLINE void write_elements(Work& work) const {
    bool is_loaded = this->plan.states_to_read == 0;
    const std::uint32_t steps = (is_loaded ? -1 : 1) * this->plan.splits.value();
    do {
      if (!is_loaded) {
        load_tile(work);
      }
      is_loaded = false;
      visit_fragments(work,
                      [&](std::uint32_t thread, const auto& fragment, const Context& context) {
                        this->op.epilogue(work.states[thread], fragment, context);
                      });
      this->store(work.block, work.tile);
    } while (move_on(work, steps));
  }

  /// Calls `visit(state, rank, context, stored)` for each thread that has a row. `stored` points to
  /// the row's states in scratch memory, if the plan uses any.
  template <class Visit>
  CSL_INLINE void visit_rows(Work& work, const Visit& visit) const {
    const RowPlanBody& plan = this->plan;
    work.block.as_threads(plan.group.threads, [&](std::uint32_t thread) {
      const ThreadRank& rank = work.ranks[thread];
      const Context context(plan, work.tile, rank.row, 0);
      if (context.has_row() && rank.subwarp < plan.group.subwarps) {
        visit(work.states[thread], rank, context,
              reinterpret_cast<State*>(plan.scratch) +
                  context.address(kRowNumber) * plan.states_per_row);
      }
    });
  }

  /// Takes the place of thread_reduce() when an earlier launch left states in scratch memory.
  CSL_INLINE void read_states(Work& work) const {
    const RowPlanBody& plan = this->plan;
    const auto read = [&](State& state, const ThreadRank& rank, const Context& /*context*/,
                          State* stored) {
      state =
          ThreadGroup<State>::gather(rank.in_group, plan.states_to_read, plan.group.group_threads(),
                                     [&](std::uint32_t index) { return stored + index; });
    };
    visit_rows(work, read);
  }

  /// One thread of each row stores the row's state to scratch memory, or else its result.
  CSL_INLINE void write_rows(Work& work, std::uint32_t split) const {
    visit_rows(work, [&](const State& state, const ThreadRank& rank, const Context& context,
                         State* stored) {
      if (rank.in_group == 0 && this->plan.writes_state) {
        stored[split] = state;
      } else if constexpr (Op::kReduces) {
        if (rank.in_group == 0 && split == 0) {
          this->op.epilogue(state, nullptr, context);
        }
      }
    });
  }
};

}  // namespace csl::detail
