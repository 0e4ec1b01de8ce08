#pragma once

#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>

#include "csl/values/error.hpp"
#include "csl/values/macros.hpp"

namespace csl {

inline constexpr int kMaxRank = 12;

/// One integer per axis, stored without allocation: a shape, strides, a permutation or offsets.
class Dims {
 public:
  Dims() = default;

  /// From a braced list, whose integers may be of mixed types.
  template <class... Int, std::enable_if_t<(std::is_integral_v<Int> && ...), int> = 0>
  Dims(Int... values) {
    (push_back(static_cast<std::int64_t>(values)), ...);
  }

  template <class Int, std::enable_if_t<std::is_integral_v<Int>, int> = 0>
  Dims(const Int* values, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) {
      push_back(static_cast<std::int64_t>(values[i]));
    }
  }

  /// From a contiguous container of integers.
  template <class Container, class = decltype(std::declval<const Container&>().data()),
            std::enable_if_t<std::is_integral_v<typename Container::value_type>, int> = 0>
  Dims(const Container& values) : Dims(values.data(), values.size()) {}

  static Dims filled(int count, std::int64_t value) {
    Dims dims;
    for (int i = 0; i < count; ++i) {
      dims.push_back(value);
    }
    return dims;
  }

  [[nodiscard]] CSL_HOST_DEVICE int size() const { return size_; }
  [[nodiscard]] CSL_HOST_DEVICE const std::int64_t* begin() const { return values_; }
  [[nodiscard]] CSL_HOST_DEVICE const std::int64_t* end() const { return values_ + size_; }
  CSL_HOST_DEVICE std::int64_t operator[](int axis) const { return values_[axis]; }
  CSL_HOST_DEVICE std::int64_t& operator[](int axis) { return values_[axis]; }

  void push_back(std::int64_t value) {
    if (size_ == kMaxRank) {
      detail::fail(ErrorCode::invalid_argument, "Dims", "more than ", kMaxRank, " axes");
    }
    values_[size_++] = value;
  }

  void insert(int axis, std::int64_t value) {
    push_back(value);
    for (int i = size_ - 1; i > axis; --i) {
      std::swap(values_[i], values_[i - 1]);
    }
  }

  void erase(int axis) {
    for (int i = axis + 1; i < size_; ++i) {
      values_[i - 1] = values_[i];
    }
    --size_;
  }

  friend bool operator==(const Dims& a, const Dims& b) {
    bool same = a.size_ == b.size_;
    for (int i = 0; same && i < a.size_; ++i) {
      same = a[i] == b[i];
    }
    return same;
  }
  friend bool operator!=(const Dims& a, const Dims& b) { return !(a == b); }

  /// Formats the values as in "[8, 3, 224]".
  [[gnu::cold]] friend std::string to_string(const Dims& dims) {
    std::string list;
    for (const std::int64_t value : dims) {
      list += detail::text(list.empty() ? "" : ", ", value);
    }
    return "[" + list + "]";
  }

 private:
  int size_ = 0;
  std::int64_t values_[kMaxRank] = {};
};

/// An op's axis, which counts from the end if it is negative. Any integer converts to it, but a
/// real number does not: that was meant for another parameter, such as an epsilon or a zero point.
class Axis {
 public:
  template <class Int, std::enable_if_t<std::is_convertible_v<Int, std::int64_t> &&
                                            !std::is_floating_point_v<Int>,
                                        int> = 0>
  constexpr Axis(Int value) : value_(static_cast<std::int64_t>(value)) {}

  constexpr operator std::int64_t() const { return value_; }

 private:
  std::int64_t value_;
};

namespace detail {

/// Checks `axis` against `rank`, counting a negative one from the end.
inline int resolve_axis(const char* where, std::int64_t axis, int rank) {
  if (axis < -rank || axis >= rank) {
    fail(ErrorCode::invalid_argument, where, "axis ", axis, " is out of range for rank ", rank);
  }
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

/// Checks that an op can add an axis to `shape` without exceeding kMaxRank.
inline void require_spare_axis(const char* where, const Dims& shape) {
  if (shape.size() == kMaxRank) {
    fail(ErrorCode::invalid_argument, where, "the input has shape ", shape,
         ", and one more axis makes more than ", kMaxRank, " axes");
  }
}

inline void require_one_per_axis(const char* where, const char* name, const Dims& values,
                                 const Dims& shape) {
  if (values.size() != shape.size()) {
    fail(ErrorCode::invalid_argument, where, name, " ", values,
         " must have one value per axis of shape ", shape);
  }
}

}  // namespace detail
}  // namespace csl
