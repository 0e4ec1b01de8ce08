#pragma once

// A row fragment is one thread's elements of a row. Those in this file lie in one segment of a
// shared tile (see row_plan.hpp), and a *position* counts elements from the start of that segment.
// Row ops are written against the following interface, which every kind of fragment has.
//
//     first()                        its first position, or one beyond the segment if it is empty
//     front()                        the element at first()
//     typical()                      an element that is not a lone outlier
//     exponent()                     1 if its elements are halved (see halve_if_overflowed), else 0
//     fold(total, add)               total = add(total, x, position) for each x, by rising position
//     fold_maxima(sign, total, add)  the same for sign * x, except that a whole pack may be passed
//                                    as its maximum, with the position of its first lane
//     find(from, matches)            the position of the first match from `from` on; there must be
//                                    one in the element or pack at `from`
//     map(f, parameters...)          replaces each x by f(x, parameters[position]...)

#include <cmath>
#include <cstdint>

#include "csl/engine/core/block.cuh"
#include "engine/core/lanes.cuh"
#include "engine/rows/fragment_parameter.cuh"

namespace csl::detail {

/// Where a fragment lies: its segment in a shared tile, and which of the segment's threads owns it.
struct FragmentPlace {
  std::uint32_t shared_address;  ///< Of the segment's first element.
  std::uint32_t stride;          ///< In bytes.
  std::uint32_t length;          ///< The elements in the segment.
  std::uint32_t rank;            ///< This thread's number among `threads`.
  std::uint32_t threads;         ///< The threads that share the segment.
  bool is_halved = false;        ///< See halve_if_overflowed().
};

/// A fragment of a segment with any stride, read one element at a time. It has the positions
/// `rank`, `rank + threads` and so on.
template <class T>
class SteppedFragment {
 public:
  CSL_INLINE SteppedFragment(Block block, const FragmentPlace& place)
      : block_(block), place_(place) {}

  [[nodiscard]] CSL_INLINE std::uint32_t first() const { return place_.rank; }
  [[nodiscard]] CSL_INLINE Wide<T> front() const { return (*this)[first()]; }

  [[nodiscard]] CSL_INLINE int exponent() const { return place_.is_halved ? 1 : 0; }

  [[nodiscard]] CSL_INLINE Wide<T> typical() const {
    const std::uint32_t step = first() + 2 * place_.threads < place_.length ? place_.threads : 0;
    return median(front(), (*this)[first() + step], (*this)[first() + 2 * step]);
  }

  [[nodiscard]] CSL_INLINE Wide<T> operator[](std::uint32_t position) const {
    return read(address(position));
  }

  /// Halves an element. An infinite one is replaced by the half sum that lies `distance` bytes
  /// further on.
  CSL_INLINE void halve(std::uint32_t position, std::uint32_t distance) const {
    const std::uint32_t at = address(position);
    write(at, std::isinf(read(at)) ? read(at + distance) : read(at) / 2);
  }

  template <class Matches>
  [[nodiscard]] CSL_INLINE std::uint32_t find(std::uint32_t position,
                                              const Matches& matches) const {
    while (!matches((*this)[position])) {
      ++position;
    }
    return position;
  }

  template <class Total, class Add>
  [[nodiscard]] CSL_INLINE Total fold(Total total, const Add& add) const {
    return fold_range<kBatch>(0, place_.length, total, add);
  }

  template <class Total, class Add>
  [[nodiscard]] CSL_INLINE Total fold_maxima(Wide<T> sign, Total total, const Add& add) const {
    return fold(total, times(sign, add));
  }

  template <class F, class... Parameters>
  CSL_INLINE void map(const F& f, const Parameters&... parameters) const {
    map_range<kBatch>(0, place_.length, f, parameters...);
  }

 protected:
  static constexpr int kBatch = sizeof(T) == 8 ? 2 : 4;

  [[nodiscard]] CSL_INLINE std::uint32_t address(std::uint32_t position) const {
    return place_.shared_address + position * place_.stride;
  }

  [[nodiscard]] CSL_INLINE Wide<T> read(std::uint32_t at) const {
    return widen_lane<T>(load_bits<sizeof(T)>(block_.shared(at)), 0);
  }

  CSL_INLINE void write(std::uint32_t at, Wide<T> value) const {
    store_bits(block_.shared(at), bit_cast<Bits<sizeof(T)>>(numeric_cast<T>(value)));
  }

  template <class Add>
  static CSL_INLINE auto times(Wide<T> sign, const Add& add) {
    return [=](auto total, Wide<T> x, std::uint32_t position) {
      return add(total, sign * x, position);
    };
  }

  /// Calls `visit(position, address, x)` for every `threads`-th position from `position` up to
  /// `end`. It works in batches of `kCount`, whose loads are in flight together.
  template <int kCount, class Visit>
  CSL_INLINE void visit_range(std::uint32_t position, std::uint32_t end, const Visit& visit) const {
    const std::uint32_t step = place_.threads * place_.stride;
    const auto last = static_cast<int>(end - (kCount - 1) * place_.threads);
    CSL_NO_UNROLL
    for (std::uint32_t at = address(position); static_cast<int>(position) < last;
         position += kCount * place_.threads, at += kCount * step) {
      Wide<T> values[kCount];
      CSL_UNROLL
      for (int k = 0; k < kCount; ++k) {
        values[k] = read(at + k * step);
      }
      CSL_UNROLL
      for (int k = 0; k < kCount; ++k) {
        visit(position + k * place_.threads, at + k * step, values[k]);
      }
    }
    if constexpr (kCount > 1) {
      visit_range<1>(position, end, visit);
    }
  }

  template <int kCount, class Total, class Add>
  [[nodiscard]] CSL_INLINE Total fold_range(std::uint32_t begin, std::uint32_t end, Total total,
                                            const Add& add) const {
    visit_range<kCount>(begin + place_.rank, end,
                        [&](std::uint32_t position, std::uint32_t /*at*/, Wide<T> x) {
                          total = add(total, x, position);
                        });
    return total;
  }

  template <int kCount, class F, class... Parameters>
  CSL_INLINE void map_range(std::uint32_t begin, std::uint32_t end, const F& f,
                            const Parameters&... parameters) const {
    visit_range<kCount>(begin + place_.rank, end,
                        [&]([[maybe_unused]] std::uint32_t position, std::uint32_t at, Wide<T> x) {
                          write(at, f(x, parameters[position]...));
                        });
  }

  Block block_;
  FragmentPlace place_;
};

/// A fragment of a contiguous segment. The segment's threads take its aligned packs in turn, and
/// then likewise the single elements before and after those packs.
template <class T>
class PackedFragment : public SteppedFragment<T> {
  using Base = SteppedFragment<T>;
  using Base::place_;

 public:
  CSL_INLINE PackedFragment(Block block, const FragmentPlace& place)
      : Base(block, {place.shared_address, sizeof(T), place.length, place.rank, place.threads,
                     place.is_halved}),
        begin_(lesser<std::uint32_t>((0 - place.shared_address) % kChunkBytes / sizeof(T),
                                     place.length)),
        end_(begin_ + (place.length - begin_) / kLanes * kLanes) {}

  [[nodiscard]] CSL_INLINE std::uint32_t first() const {
    const std::uint32_t pack = begin_ + place_.rank * kLanes;
    const std::uint32_t after_head = pack < end_ ? pack : end_ + place_.rank;
    return place_.rank < begin_ ? place_.rank : after_head;
  }

  [[nodiscard]] CSL_INLINE Wide<T> front() const { return (*this)[first()]; }

  [[nodiscard]] CSL_INLINE Wide<T> typical() const {
    const std::uint32_t pack = begin_ + place_.rank * kLanes;
    return pack < end_ ? median_lane<T>(load_bits<kChunkBytes>(pointer_at(pack))) : front();
  }

  template <class Total, class Add>
  [[nodiscard]] CSL_INLINE Total fold(Total total, const Add& add) const {
    return fold_pieces(total, add, [&](Total sum, const Pack& pack, std::uint32_t position) {
      return fold_lanes<T>(sum, pack, position, add);
    });
  }

  template <class Total, class Add>
  [[nodiscard]] CSL_INLINE Total fold_maxima(Wide<T> sign, Total total, const Add& add) const {
    return fold_pieces(total, Base::times(sign, add),
                       [&](Total sum, const Pack& pack, std::uint32_t position) {
                         return add(sum, largest_lane<T>(negated_if<T>(sign < 0, pack)), position);
                       });
  }

  template <class F, class... Parameters>
  CSL_INLINE void map(const F& f, const Parameters&... parameters) const {
    if ((parameters.has_packs(begin_) && ...)) {
      map_packs<true>(f, parameters...);
    } else {
      map_packs<false>(f, parameters...);
    }
    Base::template map_range<1>(0, begin_, f, parameters...);
    Base::template map_range<1>(end_, place_.length, f, parameters...);
  }

 private:
  static constexpr int kLanes = kPackLanes<T>;
  using Pack = Bits<kChunkBytes>;

  [[nodiscard]] CSL_INLINE char* pointer_at(std::uint32_t position) const {
    return this->block_.shared(Base::address(position));
  }

  /// Visits this thread's packs. `read(position)` loads what a pack needs, and returns a function
  /// that works on it. With `kInPairs`, two packs are loaded before either is worked on.
  template <bool kInPairs, class Read>
  CSL_INLINE void visit_packs(const Read& read) const {
    const std::uint32_t step = place_.threads * kLanes;
    CSL_NO_UNROLL
    for (std::uint32_t position = begin_ + place_.rank * kLanes; position < end_;
         position += (kInPairs ? 2 : 1) * step) {
      const auto work = read(position);
      if constexpr (kInPairs) {
        const bool has_next = position + step < end_;
        const auto next = read(has_next ? position + step : position);
        work();
        if (has_next) {
          next();
        }
      } else {
        work();
      }
    }
  }

  /// Folds the elements before the packs with `add`, the packs with `add_pack`, and the elements
  /// after them with `add`.
  template <class Total, class Add, class AddPack>
  [[nodiscard]] CSL_INLINE Total fold_pieces(Total total, const Add& add,
                                             const AddPack& add_pack) const {
    total = Base::template fold_range<1>(0, begin_, total, add);
    visit_packs<sizeof(T) < 8>([&](std::uint32_t position) {
      return [&, position, pack = load_bits<kChunkBytes>(pointer_at(position))] {
        total = add_pack(total, pack, position);
      };
    });
    return Base::template fold_range<1>(end_, place_.length, total, add);
  }

  /// `kWhole` says that the parameters' packs are aligned too, so that each takes one load.
  template <bool kWhole, class F, class... Parameters>
  CSL_INLINE void map_packs(const F& f, const Parameters&... parameters) const {
    visit_packs<kWhole && sizeof(T) < 8>([&](std::uint32_t position) {
      const auto bind = [&f, target = pointer_at(position)](const auto&... packs) {
        return [&f, target, packs...] { store_bits(target, map_lanes<T>(f, packs...)); };
      };
      return bind(load_bits<kChunkBytes>(pointer_at(position)),
                  parameters.template pack<kWhole>(position)...);
    });
  }

  std::uint32_t begin_;  ///< The position of the first aligned pack.
  std::uint32_t end_;    ///< The position just after the last whole pack.
};

/// A whole segment of `Least` to `Most` elements that belongs to one thread. It is read from the
/// shared tile once, and then kept in registers.
template <class T, int Least, int Most>
class RegisterFragment : SteppedFragment<T> {
  using Base = SteppedFragment<T>;

 public:
  using Base::exponent;
  using Base::find;

  CSL_INLINE RegisterFragment(Block block, const FragmentPlace& place) : Base(block, place) {
    visit([&](int position) { values_[position] = (*this)[position]; });
  }

  [[nodiscard]] static CSL_INLINE std::uint32_t first() { return 0; }
  [[nodiscard]] CSL_INLINE Wide<T> front() const { return values_[0]; }

  /// Among so few elements, none can be many standard deviations from the mean.
  [[nodiscard]] CSL_INLINE Wide<T> typical() const { return front(); }

  template <class Total, class Add>
  [[nodiscard]] CSL_INLINE Total fold(Total total, const Add& add) const {
    visit([&](int position) { total = add(total, values_[position], position); });
    return total;
  }

  template <class Total, class Add>
  [[nodiscard]] CSL_INLINE Total fold_maxima(Wide<T> sign, Total total, const Add& add) const {
    return fold(total, Base::times(sign, add));
  }

  template <class F, class... Parameters>
  CSL_INLINE void map(const F& f, const Parameters&... parameters) const {
    visit([&](int position) {
      Base::write(Base::address(position), f(values_[position], parameters[position]...));
    });
  }

 private:
  template <class Visit>
  CSL_INLINE void visit(const Visit& on_element) const {
    CSL_UNROLL
    for (int position = 0; position < Most; ++position) {
      if (position < Least || position < static_cast<int>(this->place_.length)) {
        on_element(position);
      }
    }
  }

  Wide<T> values_[Most] = {};
};

/// The sum of x and the residual may overflow their type although its norm is finite. If a fragment
/// has such a sum, this halves all its elements, and returns true. The halves of the sums that
/// overflowed come from the second shared tile, which is `distance` bytes further on.
template <class Fragment>
CSL_INLINE bool halve_if_overflowed(const Fragment& fragment, std::uint32_t distance) {
  if (!fragment.fold(false, [](bool any, auto x, auto /*at*/) { return any || std::isinf(x); })) {
    return false;
  }
  return fragment.fold(true, [&](bool /*so_far*/, auto /*x*/, std::uint32_t position) {
    fragment.halve(position, distance);
    return true;
  });
}

}  // namespace csl::detail
