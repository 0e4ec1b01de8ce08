#pragma once

// The kernel for RegisterRowPlan. Each thread loads a few packs of a row from global memory into
// registers and reduces them to a state. The thread group combines its states, and each thread then
// runs the epilogue on the same registers. Shared memory is used only to exchange states.

#include <cstdint>

#include "engine/core/lanes.cuh"
#include "engine/core/scaled.cuh"
#include "engine/rows/fragment_parameter.cuh"
#include "engine/rows/register_plan.hpp"
#include "engine/rows/thread_group.cuh"

namespace csl::detail {

/// The counterpart of FragmentParameter for a row in registers. operator[] gives a plane's value,
/// for a plan that `has_planes`; otherwise pack() gives the values at a position in the row.
template <class T>
struct RegisterRowParameter {
  const RegisterRowPlan& plan;
  RowOperand operand;
  std::uintptr_t address;
  float otherwise;

  [[nodiscard]] CSL_INLINE bool is_constant() const {
    return plan.has_planes && plan.operands[operand].plane_stride == 0;
  }

  [[nodiscard]] CSL_INLINE Wide<T> operator[](std::uint32_t plane) const {
    return FragmentParameter<T>(address, plan.operands[operand].plane_stride, otherwise)[plane];
  }

  [[nodiscard]] CSL_INLINE Bits<kChunkBytes> pack(std::uint32_t position) const {
    return FragmentParameter<T>(address, sizeof(T), otherwise).template pack<true>(position);
  }
};

/// The counterpart of RowContext for a row in registers: where the row starts in each operand.
class RegisterRowContext {
 public:
  CSL_INLINE RegisterRowContext(const RegisterRowPlan& plan, std::uint32_t row)
      : plan_(plan), row_(row) {}

  [[nodiscard]] CSL_INLINE std::uintptr_t address(RowOperand operand) const {
    const RegisterRowPlan::Rows& rows = plan_.operands[operand];
    return rows.address + row_ % plan_.near_rows * rows.near_stride +
           row_ / plan_.near_rows * rows.far_stride;
  }

  /// Ops ask only for the stride of kPosition, and the planner makes sure that it is 1.
  static CSL_INLINE int stride(RowOperand /*operand*/) { return 1; }

  template <class T>
  [[nodiscard]] CSL_INLINE RegisterRowParameter<T> parameter(RowOperand operand,
                                                             float otherwise) const {
    return {plan_, operand, address(operand), otherwise};
  }

 private:
  const RegisterRowPlan& plan_;
  std::uint32_t row_;
};

/// A row fragment (fragment.cuh) of up to kRegisterPacks packs in registers. Its positions count
/// from the start of the row, and map() stores its results straight to the output.
template <class T>
class RegisterPacks {
 public:
  RegisterPacks() = default;

  /// Takes the row's packs `first`, `first + step` and so on, below `end`. It does not load them
  /// yet.
  CSL_INLINE RegisterPacks(const RegisterRowContext& context, std::uint32_t first,
                           std::uint32_t step, std::uint32_t end)
      : input_(context.address(kRowInput)),
        output_(context.address(kRowOutput)),
        first_(first * kLanes),
        step_(step * kLanes),
        end_(end * kLanes) {}

  [[nodiscard]] CSL_INLINE bool empty() const { return first_ >= end_; }
  [[nodiscard]] CSL_INLINE std::uint32_t first() const { return first_; }
  [[nodiscard]] CSL_INLINE Wide<T> front() const { return widen_lane<T>(packs_[0], 0); }
  [[nodiscard]] CSL_INLINE Wide<T> typical() const { return median_lane<T>(packs_[0]); }
  [[nodiscard]] CSL_INLINE int exponent() const { return is_halved_ ? 1 : 0; }

  template <class Matches>
  [[nodiscard]] CSL_INLINE std::uint32_t find(std::uint32_t /*from*/,
                                              const Matches& matches) const {
    return fold(~0U, [&](std::uint32_t first, Wide<T> x, std::uint32_t position) {
      return matches(x) ? lesser(first, position) : first;
    });
  }

  CSL_INLINE void load() {
    visit([&](int k, std::uint32_t position) {
      packs_[k] = load_bits<kChunkBytes>(at(input_, position));
    });
  }

  /// Adds the residual row, and stores the sums at the address `sum`. If that is 0 they are not
  /// stored, and a fragment in which any sum is not finite keeps the halves of its sums instead.
  CSL_INLINE void add(std::uintptr_t residual, std::uintptr_t sum) {
    RegisterPacks other = *this;
    other.input_ = residual;
    other.load();
    visit([&](int k, std::uint32_t position) {
      packs_[k] = map_lanes<T>(fn::Add<T>{}, packs_[k], other.packs_[k]);
      if (sum != 0) {
        store_past_l1(at(sum, position), packs_[k]);
      }
    });
    if (sum != 0) {
      return;
    }
    bool is_finite = true;
    visit([&](int k, std::uint32_t /*position*/) { is_finite &= all_finite<T>(packs_[k]); });
    if (CSL_UNLIKELY(!is_finite)) {
      is_halved_ = true;
      visit([&](int k, std::uint32_t position) {
        position = opaque(position);
        packs_[k] = half_sums<T>(load_bits<kChunkBytes>(at(input_, position)),
                                 load_bits<kChunkBytes>(at(residual, position)));
      });
    }
  }

  template <class Total, class Add>
  [[nodiscard]] CSL_INLINE Total fold(Total total, const Add& add) const {
    visit([&](int k, std::uint32_t position) {
      total = fold_lanes<T>(total, packs_[k], position, add);
    });
    return total;
  }

  template <class Total, class Add>
  [[nodiscard]] CSL_INLINE Total fold_maxima(Wide<T> sign, Total total, const Add& add) const {
    visit([&](int k, std::uint32_t position) {
      total = add(total, largest_lane<T>(negated_if<T>(sign < 0, packs_[k])), position);
    });
    return total;
  }

  template <class F, class... Parameters>
  CSL_INLINE void map(const F& f, const Parameters&... parameters) const {
    if ((parameters.plan.has_planes || ...)) {
      visit([&](int k, std::uint32_t position) {
        const auto with = [&](auto... values) {
          return map_lanes<T>([&](Wide<T> x) { return f(x, values...); }, packs_[k]);
        };
        store_past_l1(at(output_, position),
                      with(parameters[position / parameters.plan.plane_length]...));
      });
      return;
    }
    // `read(k)` loads the parameters of pack k, and returns a function that maps and stores it.
    const auto read = [&](int k) {
      const std::uint32_t position = first_ + k * step_;
      const auto bind = [&, k, position](const auto&... packs) {
        return [&, k, position, packs...] {
          store_past_l1(at(output_, position), map_lanes_fast<T>(f, packs_[k], packs...));
        };
      };
      return bind(parameters.pack(position < end_ ? position : first_)...);
    };
    // Packs are taken in pairs. In a small call the parameters come from L2, and a thread then
    // waits for them half as often.
    static_assert(kRegisterPacks % 2 == 0);
    visit([&](int k, std::uint32_t position) {
      if (k % 2 == 0) {
        const auto work = read(k);
        const auto next = read(k + 1);
        work();
        if (position + step_ < end_) {
          next();
        }
      }
    });
  }

 private:
  static constexpr int kLanes = kPackLanes<T>;

  static CSL_INLINE char* at(std::uintptr_t row, std::uint32_t position) {
    return in_global_memory(pointer_to(row)) + position * sizeof(T);
  }

  /// Calls `on_pack(k, position)` for each pack. The fragment must not be empty.
  template <class Visit>
  CSL_INLINE void visit(const Visit& on_pack) const {
    CSL_UNROLL
    for (int k = 0; k < kRegisterPacks; ++k) {
      if (k == 0 || first_ + k * step_ < end_) {
        on_pack(k, first_ + k * step_);
      }
    }
  }

  std::uintptr_t input_;
  std::uintptr_t output_;
  /// These three count elements, not packs.
  std::uint32_t first_;
  std::uint32_t step_;
  std::uint32_t end_;
  bool is_halved_ = false;
  Bits<kChunkBytes> packs_[kRegisterPacks];
};

/// Whether an op's state carries an exponent (scaled.cuh), and `unscaled()` gives the same op
/// without one. The kernel runs that first, and starts again if a row's state is not `is_safe()`.
template <class Op, class = void>
inline constexpr bool kHasUnscaledForm = false;

template <class Op>
inline constexpr bool kHasUnscaledForm<Op, std::void_t<decltype(&Op::unscaled)>> =
    kNeedsScaling<typename Op::Element>;

template <class Op>
struct RegisterRowKernel {
  static constexpr bool kHasResidual = Op::kOperands > kResidual;
  static constexpr int kThreads = kMaxRowThreads;
  /// Registers limit how many rows an SM has in flight, so a thread gets the fewest that avoid
  /// spills.
  static constexpr int kRegisters =
      sizeof(typename Op::Element) == 8 ? 96 : 56 + (kHasResidual ? 8 : 0);

  RegisterRowPlan plan;
  Op op;

  [[nodiscard]] Grid grid() const {
    return {plan.blocks, plan.group.threads, plan.shared_bytes, plan.group.cluster};
  }

  CSL_INLINE void operator()(Block block) const {
    const ThreadGroupShape& shape = plan.group;
    const std::uint32_t split = block.index() % plan.splits;
    const std::uint32_t first_row = block.index() / plan.splits * shape.rows.value();
    PerThread<ThreadRank> ranks;
    PerThread<Fragment> fragments;
    const ThreadGroup<typename Op::State> group(block, shape, ranks, split);
    block.as_threads(shape.threads, [&](std::uint32_t thread) {
      const ThreadRank& rank = ranks[thread] = ThreadRank(shape, thread);
      const RegisterRowContext context(plan, first_row + rank.row);
      const bool has_row = first_row + rank.row < plan.rows && rank.subwarp < shape.subwarps;
      Fragment& fragment = fragments[thread] =
          Fragment(context, split * shape.group_threads() + rank.in_group,
                   shape.cluster * shape.group_threads(), has_row ? plan.packs : 0);
      block.await_inputs();
      if (!fragment.empty()) {
        fragment.load();
        if constexpr (kHasResidual) {
          fragment.add(context.address(kResidual), context.address(kResidualSum));
        }
      }
    });
    // Reduces the rows with `row_op`, and runs its epilogue if `accepts` their states.
    const auto run = [&](const auto& row_op, const auto& threads, const auto& accepts) {
      PerThread<typename std::decay_t<decltype(row_op)>::State> states;
      block.as_threads(shape.threads, [&](std::uint32_t thread) {
        if (!fragments[thread].empty()) {
          states[thread] = row_op.thread_reduce(
              fragments[thread], RegisterRowContext(plan, first_row + ranks[thread].row));
        }
      });
      threads.combine(states);
      if (CSL_UNLIKELY(!accepts(states))) {
        return false;
      }
      block.as_threads(shape.threads, [&](std::uint32_t thread) {
        const Fragment& fragment = fragments[thread];
        if (!fragment.empty() && (!Op::kReduces || fragment.first() == 0)) {
          row_op.epilogue(states[thread], fragment,
                          RegisterRowContext(plan, first_row + ranks[thread].row));
        }
      });
      return true;
    };
    if constexpr (kHasUnscaledForm<Op>) {
      // The blocks of a cluster can exchange their states only once, so they have no second try.
      using Unscaled = decltype(op.unscaled());
      const auto all_are_safe = [&](auto& states) {
        bool is_unsafe = false;
        block.as_threads(shape.threads, [&](std::uint32_t thread) {
          is_unsafe |= !Op::is_safe(states[thread].value) &&
                       first_row + ranks[thread].row < plan.rows &&
                       ranks[thread].subwarp < shape.subwarps;
        });
        return !any_in_groups(shape, is_unsafe);
      };
      if (shape.cluster == 1 && op.epsilon.exponent == 0 &&
          run(op.unscaled(), ThreadGroup<typename Unscaled::State>(block, shape, ranks, 0),
              all_are_safe)) {
        return;
      }
    }
    run(op, group, [](auto& /*states*/) { return true; });
  }

 private:
  using Fragment = RegisterPacks<typename Op::Element>;
};

}  // namespace csl::detail
