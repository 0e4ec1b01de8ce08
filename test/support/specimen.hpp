#pragma once

#include <cstdint>
#include <vector>

#include "support/numbers.hpp"
#include "support/runner.hpp"

namespace test {

using Shape = std::vector<std::int64_t>;

/// Elements in row-major order, each as its bits.
using Elements = std::vector<std::uint64_t>;

/// How a specimen lies in its memory.
struct Placement {
  Shape shape;
  // NOLINTNEXTLINE(readability-redundant-member-init): g++ warns where a braced list omits it.
  Shape strides = {};       ///< None for contiguous.
  std::int64_t offset = 0;  ///< Elements before its lowest one.
};

/// Calls `visit(index)` for each index of `shape`, in row-major order.
template <class Visit>
void for_each_index(const Shape& shape, const Visit& visit) {
  Shape index(shape.size());
  for (std::int64_t left = csl::Layout(shape).size(); left > 0; --left) {
    visit(index);
    for (std::size_t axis = shape.size(); axis > 0; --axis) {
      if (++index[axis - 1] < shape[axis - 1]) {
        break;
      }
      index[axis - 1] = 0;
    }
  }
}

inline std::int64_t row_major(const Shape& shape, const Shape& index) {
  std::int64_t position = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    position = position * shape[axis] + index[axis];
  }
  return position;
}

/// A tensor for a test, in the runner's memory. All bytes that are not its elements hold poison.
class Specimen {
 public:
  /// An output. It is poisoned too, and has guard bytes on both sides.
  Specimen(const Runner& run, DType dtype, const Placement& placement);

  /// An input. Its memory ends with its last element, so that a sanitizer sees any read past it.
  Specimen(const Runner& run, DType dtype, const Placement& placement, const Elements& elements);

  /// An input of a float type.
  static Specimen of(const Runner& run, DType dtype, const Placement& placement,
                     const std::vector<double>& values);

  [[nodiscard]] const csl::AnySpan& span() const { return span_; }
  operator csl::AnySpan() const { return span_; }
  operator csl::AnyView() const { return span_; }

  /// These fail the test if any byte outside the elements has changed.
  [[nodiscard]] Elements elements() const;
  [[nodiscard]] std::vector<double> values() const;

  /// Whether it still holds only poison.
  [[nodiscard]] bool untouched() const;

 private:
  Specimen(const Runner& run, DType dtype, const Placement& placement, std::int64_t guard,
           const Elements& elements);

  [[nodiscard]] std::vector<unsigned char> download() const;

  /// Has AddressSanitizer report any access to an aligned 16-byte chunk that holds no element.
  void forbid_gaps(bool forbids) const;

  csl::Buffer memory_;
  csl::AnySpan span_;
  std::vector<std::int64_t> byte_offsets_;
};

/// 0, 1, 2 and so on from `first`.
Elements counting(std::int64_t count, std::uint64_t first = 0);

/// Fails the test with the first difference.
void require_equal(const Elements& actual, const Elements& expected);

}  // namespace test
