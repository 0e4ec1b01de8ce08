#pragma once

// A thread's elements of one line of an image. Each kind of line has:
//
//     first()                        its first position, past the line if it has none
//     front()                        the element there
//     typical()                      an element that is not a lone outlier
//     exponent()                     1 if it holds its elements halved (see halve_if_overflowed),
//     else 0 find(from, matches)            the first match in the stretch that starts at `from`
//     fold(total, add)               total = add(total, x, position), by rising position
//     fold_maxima(sign, total, add)  the same, for the maxima of sign * x over stretches of it
//     map(f, parameters...)          x = f(x, parameter...)

#include <cmath>
#include <cstdint>

#include "csl/engine/core/block.cuh"
#include "engine/core/lanes.cuh"
#include "engine/rows/fragment_parameter.cuh"

namespace csl::detail {

/// A line of `length` elements, which `members` threads share.
struct FragmentPlace {
  std::uint32_t image;
  std::uint32_t stride;
  std::uint32_t length;
  std::uint32_t member;
  std::uint32_t members;
  bool is_halved = false;
};

/// Any line, an element at a time.
template <class T>
class SteppedFragment {
 public:
  CSL_INLINE SteppedFragment(Block block, const FragmentPlace& share)
      : block_(block), share_(share) {}

  [[nodiscard]] CSL_INLINE std::uint32_t first() const { return share_.member; }
  [[nodiscard]] CSL_INLINE Wide<T> front() const { return (*this)[first()]; }

  [[nodiscard]] CSL_INLINE int exponent() const { return share_.is_halved ? 1 : 0; }

  [[nodiscard]] CSL_INLINE Wide<T> typical() const {
    const std::uint32_t step = first() + 2 * share_.members < share_.length ? share_.members : 0;
    return median(front(), (*this)[first() + step], (*this)[first() + 2 * step]);
  }

  [[nodiscard]] CSL_INLINE Wide<T> operator[](std::uint32_t position) const {
    return read(address(position));
  }

  /// Halves an element. For an infinite one it takes the half that lies `distance` bytes further
  /// on.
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
    return fold_range<kBatch>(0, share_.length, total, add);
  }

  template <class Total, class Add>
  [[nodiscard]] CSL_INLINE Total fold_maxima(Wide<T> sign, Total total, const Add& add) const {
    return fold(total, times(sign, add));
  }

  template <class F, class... Parameters>
  CSL_INLINE void map(const F& f, const Parameters&... parameters) const {
    map_range<kBatch>(0, share_.length, f, parameters...);
  }

 protected:
  static constexpr int kBatch = sizeof(T) == 8 ? 2 : 4;

  [[nodiscard]] CSL_INLINE std::uint32_t address(std::uint32_t position) const {
    return share_.image + position * share_.stride;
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

  /// Calls `visit(position, address, x)` in batches, whose loads are in flight together.
  template <int kCount, class Visit>
  CSL_INLINE void visit_range(std::uint32_t position, std::uint32_t end, const Visit& visit) const {
    const std::uint32_t step = share_.members * share_.stride;
    const auto last = static_cast<int>(end - (kCount - 1) * share_.members);
    CSL_NO_UNROLL
    for (std::uint32_t at = address(position); static_cast<int>(position) < last;
         position += kCount * share_.members, at += kCount * step) {
      Wide<T> values[kCount];
      CSL_UNROLL
      for (int k = 0; k < kCount; ++k) {
        values[k] = read(at + k * step);
      }
      CSL_UNROLL
      for (int k = 0; k < kCount; ++k) {
        visit(position + k * share_.members, at + k * step, values[k]);
      }
    }
    if constexpr (kCount > 1) {
      visit_range<1>(position, end, visit);
    }
  }

  template <int kCount, class Total, class Add>
  [[nodiscard]] CSL_INLINE Total fold_range(std::uint32_t begin, std::uint32_t end, Total total,
                                            const Add& add) const {
    visit_range<kCount>(begin + share_.member, end,
                        [&](std::uint32_t position, std::uint32_t /*at*/, Wide<T> x) {
                          total = add(total, x, position);
                        });
    return total;
  }

  template <int kCount, class F, class... Parameters>
  CSL_INLINE void map_range(std::uint32_t begin, std::uint32_t end, const F& f,
                            const Parameters&... parameters) const {
    visit_range<kCount>(begin + share_.member, end,
                        [&]([[maybe_unused]] std::uint32_t position, std::uint32_t at, Wide<T> x) {
                          write(at, f(x, parameters[position]...));
                        });
  }

  Block block_;
  FragmentPlace share_;
};

/// A contiguous line: the aligned packs in it, and the elements before and after them.
template <class T>
class PackedFragment : public SteppedFragment<T> {
  using Base = SteppedFragment<T>;
  using Base::share_;

 public:
  CSL_INLINE PackedFragment(Block block, const FragmentPlace& share)
      : Base(block,
             {share.image, sizeof(T), share.length, share.member, share.members, share.is_halved}),
        begin_(lesser<std::uint32_t>((0 - share.image) % kChunkBytes / sizeof(T), share.length)),
        end_(begin_ + (share.length - begin_) / kLanes * kLanes) {}

  [[nodiscard]] CSL_INLINE std::uint32_t first() const {
    const std::uint32_t pack = begin_ + share_.member * kLanes;
    const std::uint32_t after_head = pack < end_ ? pack : end_ + share_.member;
    return share_.member < begin_ ? share_.member : after_head;
  }

  [[nodiscard]] CSL_INLINE Wide<T> front() const { return (*this)[first()]; }

  [[nodiscard]] CSL_INLINE Wide<T> typical() const {
    const std::uint32_t pack = begin_ + share_.member * kLanes;
    return pack < end_ ? median_lane<T>(load_bits<kChunkBytes>(place(pack))) : front();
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
    Base::template map_range<1>(end_, share_.length, f, parameters...);
  }

 private:
  static constexpr int kLanes = kPackLanes<T>;
  using Pack = Bits<kChunkBytes>;

  [[nodiscard]] CSL_INLINE char* place(std::uint32_t position) const {
    return this->block_.shared(Base::address(position));
  }

  /// `read(position)` loads what a pack needs, and returns a function that works on it.
  template <bool kInPairs, class Read>
  CSL_INLINE void visit_packs(const Read& read) const {
    const std::uint32_t step = share_.members * kLanes;
    CSL_NO_UNROLL
    for (std::uint32_t position = begin_ + share_.member * kLanes; position < end_;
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

  template <class Total, class Add, class AddPack>
  [[nodiscard]] CSL_INLINE Total fold_pieces(Total total, const Add& add,
                                             const AddPack& add_pack) const {
    total = Base::template fold_range<1>(0, begin_, total, add);
    visit_packs<sizeof(T) < 8>([&](std::uint32_t position) {
      return [&, position, pack = load_bits<kChunkBytes>(place(position))] {
        total = add_pack(total, pack, position);
      };
    });
    return Base::template fold_range<1>(end_, share_.length, total, add);
  }

  template <bool kWhole, class F, class... Parameters>
  CSL_INLINE void map_packs(const F& f, const Parameters&... parameters) const {
    visit_packs<kWhole && sizeof(T) < 8>([&](std::uint32_t position) {
      const auto bind = [&f, target = place(position)](const auto&... packs) {
        return [&f, target, packs...] { store_bits(target, map_lanes<T>(f, packs...)); };
      };
      return bind(load_bits<kChunkBytes>(place(position)),
                  parameters.template pack<kWhole>(position)...);
    });
  }

  std::uint32_t begin_;
  std::uint32_t end_;
};

/// One thread's line of `Least` to `Most` elements, read once.
template <class T, int Least, int Most>
class RegisterFragment : SteppedFragment<T> {
  using Base = SteppedFragment<T>;

 public:
  using Base::exponent;
  using Base::find;

  CSL_INLINE RegisterFragment(Block block, const FragmentPlace& share) : Base(block, share) {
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
      if (position < Least || position < static_cast<int>(this->share_.length)) {
        on_element(position);
      }
    }
  }

  Wide<T> values_[Most] = {};
};

/// The sum of x and the residual may overflow their type although its norm is finite. A thread
/// whose line holds such a sum halves the whole line, with the help of the half sums in the next
/// image, which is `distance` bytes on. Returns whether it did.
template <class Line>
CSL_INLINE bool halve_if_overflowed(const Line& line, std::uint32_t distance) {
  if (!line.fold(false, [](bool any, auto x, auto /*at*/) { return any || std::isinf(x); })) {
    return false;
  }
  return line.fold(true, [&](bool /*so_far*/, auto /*x*/, std::uint32_t position) {
    line.halve(position, distance);
    return true;
  });
}

}  // namespace csl::detail
