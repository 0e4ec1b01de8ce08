#pragma once

// The Program of RowChainKernel that runs a user's functors: some reductions, and then a last
// functor whose results are stored.

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "csl/engine/core/user_functor.cuh"
#include "csl/engine/rows/kernel.cuh"
#include "csl/engine/rows/planner.hpp"

namespace csl::detail {

struct Plus {
  template <class Value>
  CSL_INLINE Value operator()(Value a, Value b) const {
    return a + b;
  }
};

/// The empty list of reductions.
struct NoReduction {
  static constexpr int kCount = 0;

  template <Backends kBackends>
  [[nodiscard]] NoReduction on() const {
    return {};
  }
};

/// A reduction, after the list of those before it.
template <class Earlier, class Combine, class Term>
struct Reduction {
  static constexpr int kCount = Earlier::kCount + 1;

  Earlier earlier;
  double identity;
  Combine combine;
  Term term;

  /// The same list, with functors that kernel bodies can call there.
  template <Backends kBackends>
  [[nodiscard]] auto on() const {
    using Wrapped = Reduction<decltype(earlier.template on<kBackends>()),
                              CallableOn<kBackends, Combine>, CallableOn<kBackends, Term>>;
    return Wrapped{earlier.template on<kBackends>(), identity, {combine}, {term}};
  }
};

/// The plan's tensors are the inputs and then the output. With `kReduces`, `last` takes only the
/// totals.
template <class Reductions, class Last, bool kReduces, class Out, class... In>
struct FunctorProgram {
  template <class Shape>
  using Unit = RowUnit<Shape>;

  template <class Shape>
  static constexpr int kRegisters = 128;
  static constexpr bool kMayMask = false;
  static constexpr bool kMayRotate = false;
  static constexpr bool kMaySplit = false;

  Reductions reductions;
  Last last;

  template <class Shape>
  static CSL_INLINE void fetch(const RowChainPlan& plan, const Slots<Shape>& slots,
                               const ChainFragment& fragment, std::uint32_t buffer, bool is_first) {
    const ChainTensor* input = plan.operands;
    const auto fetch_next = [&](auto types) {
      if (is_first || input->slot < plan.buffer_bytes) {
        slots.template fetch<decltype(types)>(*input, fragment, input->slot + buffer);
      }
      ++input;
    };
    (fetch_next(TypeList<In>{}), ...);
  }

  template <class Shape>
  CSL_INLINE void run(const RowChainPlan& plan, Unit<Shape>& unit) const {
    reduce(unit, reductions, [&](const auto&... totals) {
      if (unit.rows.is_waiting()) {
        return;
      }
      if constexpr (kReduces) {
        unit.rows.map([&](auto /*x*/, auto... own) { return last(own[0]...); }, totals...);
      } else {
        evaluate(unit, last, std::index_sequence_for<In...>{}, totals...);
      }
      const ChainTensor& out = plan.operands[sizeof...(In)];
      out.simple_pack_size != 0 ? unit.template store_packs<Out>(out)
                                : unit.template store_any<TypeList<Out>>(out);
    });
  }

 private:
  /// Runs a list of reductions, and then calls `next` with their totals.
  template <class Shape, class List, class Next>
  static CSL_INLINE void reduce([[maybe_unused]] Unit<Shape>& unit,
                                [[maybe_unused]] const List& list, const Next& next) {
    if constexpr (List::kCount == 0) {
      next();
    } else {
      reduce(unit, list.earlier, [&](const auto&... totals) {
        if (!unit.rows.is_waiting()) {
          const auto identity = static_cast<typename Shape::Value>(list.identity);
          evaluate(unit, list.term, std::index_sequence_for<In...>{}, totals...);
          unit.rows.pad(identity);
          next(totals..., unit.rows.reduce(identity, list.combine));
        }
      });
    }
  }

  /// Sets each value to f(its element of each input, its row's totals).
  template <class Shape, class F, std::size_t... I, class... Totals>
  static CSL_INLINE void evaluate(Unit<Shape>& unit, const F& f, std::index_sequence<I...> /*all*/,
                                  const Totals&... totals) {
    using Pack = typename Shape::Pack;
    unit.rows.for_each_pack([&](Pack& values, int k, std::uint32_t t) {
      Pack inputs[sizeof...(In)];
      (read<In>(unit, unit.rows.plan().operands[I], k, t, inputs[I]), ...);
      set_lanes(values, [&](int lane) {
        return f(inputs[I][lane]..., totals[t].rows[lane % Shape::kRows][0]...);
      });
    });
  }

  template <class T, class Shape>
  static CSL_INLINE void read(const Unit<Shape>& unit, const ChainTensor& input, int k,
                              std::uint32_t t, typename Shape::Pack& pack) {
    const std::uint32_t slot = unit.current(input.slot);
    input.is_scalar ? unit.rows.slots(t).read_scalar(slot, k, pack)
                    : unit.rows.slots(t).template read<T>(slot, k, pack);
  }
};

template <Backends kBackends, class Value, class Program>
static void run_functors(Executor executor, const ChainWork& work, const Program& program) {
  // Only floats lie across the lanes.
  using Across = RowChainKernel<ChainShape<Value, std::is_same_v<Value, float>>, Program>;
  using Along = RowChainKernel<ChainShape<Value, false>, Program>;
  const Target target = find_target<kBackends>(work.op, executor);
  for_each_piece(ChainGeometry(work), [&](const ChainGeometry& piece) {
    RowChainPlan plan{};
    RowChainPlanner(work, piece, target.limits, plan).finish([&](std::uint32_t /*saved*/) {
      return ProgramSlots{0, plan.operands[work.output].simple_pack_size == 0};
    });
    plan.is_known = true;
    plan.is_across ? launch<kBackends>(target, Across{plan, program})
                   : launch<kBackends>(target, Along{plan, program});
  });
}

}  // namespace csl::detail
