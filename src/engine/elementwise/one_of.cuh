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

/// An op that stands for any of `Family::PackOps` whose Signature is `Sizes`, chosen at run time.
/// Those ops thus share their kernels, at the cost of a few branches for each pack, which all
/// threads take alike.
template <class Family, class Sizes>
class OneOf : public Sizes {
  using Candidates = decltype(with_sizes<Sizes>(typename Family::PackOps{}));

 public:
  template <class Op>
  explicit OneOf(const Op& op) : choice_(position_in<Op>(Candidates{})) {
    static_assert(position_in<Op>(Candidates{}) >= 0, "the family does not list this op");
    static_assert(sizeof(Op) <= sizeof(op_) && std::is_trivially_copyable_v<Op>);
    new (op_) Op(op);
  }

  template <int Lanes, class... Packs>
  [[nodiscard]] CSL_INLINE Bits<Sizes::kOutSize * Lanes> apply(const Packs&... packs) const {
    return search<Lanes, 0, 0>(Candidates{}, packs...);
  }

 private:
  /// Finds the chosen op by binary search, and applies it. The first `First` candidates and the
  /// last `Dropped` have been ruled out.
  template <int Lanes, int First, int Dropped, class... Ops, class... Packs>
  [[nodiscard]] CSL_INLINE Bits<Sizes::kOutSize * Lanes> search(TypeList<Ops...> candidates,
                                                                const Packs&... packs) const {
    constexpr int kCount = sizeof...(Ops) - First - Dropped;
    if constexpr (kCount == 1) {
      using Op = std::tuple_element_t<First, std::tuple<Ops...>>;
      return reinterpret_cast<const Op*>(op_)->template apply<Lanes>(packs...);
    } else if (choice_ < First + kCount / 2) {
      return search<Lanes, First, Dropped + kCount - kCount / 2>(candidates, packs...);
    } else {
      return search<Lanes, First + kCount / 2, Dropped>(candidates, packs...);
    }
  }

  int choice_;                            ///< The op's position in Candidates.
  alignas(8) unsigned char op_[32] = {};  ///< The op itself, with its parameters.
};

}  // namespace csl::detail
