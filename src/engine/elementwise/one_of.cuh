#pragma once

#include <cstddef>
#include <new>
#include <tuple>
#include <type_traits>

#include "csl/engine/core/signature.cuh"
#include "csl/values/dtype.hpp"

namespace csl::detail {

/// Those of `Ops` whose Signature is `Sizes`.
template <class Sizes, class... Ops>
auto with_sizes(TypeList<Ops...> /*ops*/) {
  return (
      TypeList<>{} + ... +
      std::conditional_t<std::is_same_v<typename Ops::Sizes, Sizes>, TypeList<Ops>, TypeList<>>{});
}

/// Any op of `Family::PackOps` that has these sizes, chosen at run time. Such ops share their
/// kernels, at the cost of a few branches a pack that all threads take alike.
template <class Family, class Sizes>
class OneOf : public Sizes {
  using Members = decltype(with_sizes<Sizes>(typename Family::PackOps{}));

 public:
  template <class Op>
  explicit OneOf(const Op& op) : choice_(position_in<Op>(Members{})) {
    static_assert(position_in<Op>(Members{}) >= 0, "the family does not list this op");
    static_assert(sizeof(Op) <= sizeof(op_) && std::is_trivially_copyable_v<Op>);
    new (op_) Op(op);
  }

  template <int Lanes, class... Packs>
  [[nodiscard]] CSL_INLINE Bits<Sizes::kOutSize * Lanes> apply(const Packs&... packs) const {
    return search<Lanes, 0, 0>(Members{}, packs...);
  }

 private:
  /// Among the members from `First`, less the last `Dropped`.
  template <int Lanes, int First, int Dropped, class... Ops, class... Packs>
  [[nodiscard]] CSL_INLINE Bits<Sizes::kOutSize * Lanes> search(TypeList<Ops...> members,
                                                                const Packs&... packs) const {
    constexpr int kCount = sizeof...(Ops) - First - Dropped;
    if constexpr (kCount == 1) {
      using Op = std::tuple_element_t<First, std::tuple<Ops...>>;
      return reinterpret_cast<const Op*>(op_)->template apply<Lanes>(packs...);
    } else if (choice_ < First + kCount / 2) {
      return search<Lanes, First, Dropped + kCount - kCount / 2>(members, packs...);
    } else {
      return search<Lanes, First + kCount / 2, Dropped>(members, packs...);
    }
  }

  int choice_;
  alignas(8) unsigned char op_[32] = {};
};

}  // namespace csl::detail
