#pragma once

#include <cstdint>

#include "engine/rows/row_kernel_base.cuh"
#include "engine/rows/thread_group.cuh"

namespace csl::detail {

/// Each thread has one seat in one team.
template <class Op>
struct RowKernel : RowKernelBase<Op, Kernel::rows> {
  /// A spill is dear, as shared memory leaves little L1. Two images and a large state need more.
  static constexpr int kRegisters =
      greater(kRowRegisters<typename Op::Element>,
              Op::kOperands > kResidual && sizeof(typename Op::State) >= kChunkBytes ? 72 : 0);

  CSL_INLINE void operator()(Block block) const {
    const RowPlanBody& plan = this->plan;
    // A launch that reads the rows again starts with those that are likeliest to be in L2.
    const std::uint32_t number =
        plan.states_to_read > 0 ? plan.blocks - 1 - block.index() : block.index();
    const std::uint32_t part = number % plan.parts;
    Work work{block, this->prepare_loads(block), number / plan.parts, part};
    find_step(work);
    block.as_threads(plan.team.threads, [&](std::uint32_t thread) {
      work.seats[thread] = ThreadRank(plan.team, thread);
    });
    const ThreadGroup<State> team(block, plan.team, work.seats, part);
    block.await_inputs();

    plan.states_to_read > 0 ? read_states(work) : thread_reduce(work);
    team.merge(work.states);
    if (plan.writes_state || Op::kReduces) {
      write_rows(work, part);
    } else if constexpr (!Op::kReduces) {
      write_elements(work);
    }
  }

 private:
  using T = typename Op::Element;
  using State = typename Op::State;
  using Site = RowContext<Op::kOperands>;

  struct Work {
    Block block;
    TileLoads loads;
    std::uint32_t rows;  ///< The number of the block's tile of rows.
    std::uint32_t step;
    TilePlace<Op::kOperands> tile{};
    PerThread<ThreadRank> seats{};
    PerThread<State> states{};
    PerThread<bool> is_halved{};  ///< Of the lines that are loaded.
  };

  CSL_INLINE void find_step(Work& work) const {
    const RowPlanBody& plan = this->plan;
    work.tile =
        plan.grid.advance(this->find_rows(work.rows), work.step, plan.kept_rank, plan.grid.rank());
  }

  /// Moves on by `steps`, which may wrap, if the row has such a step.
  CSL_INLINE bool move_on(Work& work, std::uint32_t steps) const {
    if (work.step + steps >= this->plan.steps) {
      return false;
    }
    work.step += steps;
    find_step(work);
    work.loads.release_tiles();
    return true;
  }

  /// Calls `visit(thread, line, site)` for each thread that has elements in the tile.
  template <class Visit>
  CSL_INLINE void visit_lines(Work& work, const Visit& visit) const {
    const FastDivisor& per_line = this->plan.per_line;
    work.block.as_threads(this->plan.team.threads, [&](std::uint32_t thread) {
      const ThreadRank& seat = work.seats[thread];
      const Site site(this->plan, work.tile, seat.row, seat.member / per_line);
      FragmentPlace share = site.share(work.block, seat.member % per_line, per_line.value());
      share.is_halved = work.is_halved[thread];
      const auto visit_any = [&](const auto& line) {
        if (line.first() < share.length) {
          visit(thread, line, site);
        }
      };
      this->plan.has_packs ? visit_any(PackedFragment<T>(work.block, share))
                           : visit_any(SteppedFragment<T>(work.block, share));
    });
  }

  CSL_INLINE void load_tile(Work& work) const {
    const bool overflows = this->load(work.block, work.loads, work.tile);
    if constexpr (Op::kOperands > kResidual) {
      work.block.as_threads(this->plan.team.threads,
                            [&](std::uint32_t thread) { work.is_halved[thread] = false; });
      if (CSL_UNLIKELY(overflows)) {
        visit_lines(work, [&](std::uint32_t thread, const auto& line, const Site& /*site*/) {
          work.is_halved[thread] = halve_if_overflowed(line, this->plan.tile_bytes);
        });
      }
    }
  }

  /// Takes this block's steps. The last stays loaded.
  CSL_INLINE void thread_reduce(Work& work) const {
    do {
      load_tile(work);
      visit_lines(work, [&](std::uint32_t thread, const auto& line, const Site& site) {
        const State state = this->op.thread_reduce(line, site);
        const bool is_first_step = work.step < this->plan.parts.value();
        work.states[thread] = is_first_step ? state : work.states[thread].combine(state);
      });
    } while (move_on(work, this->plan.parts.value()));
  }

  /// After thread_reduce() it goes backwards, since the last steps are the likeliest to be in L2.
  CSL_INLINE void write_elements(Work& work) const {
    bool is_loaded = this->plan.states_to_read == 0;
    const std::uint32_t steps = (is_loaded ? -1 : 1) * this->plan.parts.value();
    do {
      if (!is_loaded) {
        load_tile(work);
      }
      is_loaded = false;
      visit_lines(work, [&](std::uint32_t thread, const auto& line, const Site& site) {
        this->op.epilogue(work.states[thread], line, site);
      });
      this->store(work.block, work.tile);
    } while (move_on(work, steps));
  }

  /// Calls `visit(state, seat, site, stored)` for each thread that has a row, with the row's states
  /// in scratch memory.
  template <class Visit>
  CSL_INLINE void visit_rows(Work& work, const Visit& visit) const {
    const RowPlanBody& plan = this->plan;
    work.block.as_threads(plan.team.threads, [&](std::uint32_t thread) {
      const ThreadRank& seat = work.seats[thread];
      const Site site(plan, work.tile, seat.row, 0);
      if (site.has_row() && seat.group < plan.team.groups) {
        visit(work.states[thread], seat, site,
              reinterpret_cast<State*>(plan.scratch) +
                  site.address(kRowNumber) * plan.states_per_row);
      }
    });
  }

  CSL_INLINE void read_states(Work& work) const {
    const RowPlanBody& plan = this->plan;
    const auto read = [&](State& state, const ThreadRank& seat, const Site& /*site*/,
                          State* stored) {
      state = ThreadGroup<State>::gather(seat.member, plan.states_to_read, plan.team.members(),
                                         [&](std::uint32_t index) { return stored + index; });
    };
    visit_rows(work, read);
  }

  CSL_INLINE void write_rows(Work& work, std::uint32_t part) const {
    visit_rows(work,
               [&](const State& state, const ThreadRank& seat, const Site& site, State* stored) {
                 if (seat.member == 0 && this->plan.writes_state) {
                   stored[part] = state;
                 } else if constexpr (Op::kReduces) {
                   if (seat.member == 0 && part == 0) {
                     this->op.epilogue(state, nullptr, site);
                   }
                 }
               });
  }
};

}  // namespace csl::detail
