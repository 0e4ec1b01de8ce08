#pragma once

// The checks that every op makes before it writes. `op` is the name that errors carry.

#include <array>
#include <cstddef>

#include "csl/engine/core/overlap.hpp"

namespace csl::detail {

inline void require_dtype(const char* op, Argument name, DType actual, Argument other,
                          DType expected) {
  if (actual != expected) {
    fail(ErrorCode::dtype_mismatch, op, name, " is ", actual, " but ", other, " is ", expected);
  }
}

inline void require_output_shape(const char* op, const Dims& actual, const Dims& expected) {
  if (actual != expected) {
    fail(ErrorCode::shape_mismatch, op, "the output has shape ", actual, " but the result has ",
         expected);
  }
}

/// Refuses a pointer that is null or misaligned, and a view that leaves the address space. Here and
/// in the checks below, views must not be empty.
inline void require_pointer(const char* op, Argument name, const Operand& view) {
  if (view.address == 0) {
    fail(ErrorCode::invalid_argument, op, name, " (", view, ") is a null pointer");
  }
  if ((view.address & (view.element_size - 1)) != 0) {
    fail(ErrorCode::invalid_argument, op, name, " is not aligned to its elements of ",
         view.element_size, " bytes");
  }
  // No memory lies in the upper half of the address space, and a range that wraps below 0 starts
  // there. Refusing both lets the planners add addresses and subtract them freely.
  constexpr std::uintptr_t kEndOfMemory = std::uintptr_t{1} << 63;
  if (const ByteRange bytes = view.bytes();
      (bytes.begin | bytes.end | view.address) >= kEndOfMemory) {
    fail(ErrorCode::invalid_argument, op, name, " (", view, ") reaches outside the address space");
  }
}

inline const char* overlap_verb(Overlap found) {
  return found == Overlap::yes ? ") overlaps " : ") has strides too tangled to prove it clear of ";
}

/// Checks an output's pointer, and that no two of its elements share an address.
inline void require_writable(const char* op, Argument name, const Operand& view) {
  require_pointer(op, name, view);
  if (const Overlap found = self_overlap(view); found != Overlap::no) {
    fail(ErrorCode::overlap, op, name, " (", view, overlap_verb(found), "itself");
  }
}

inline void require_disjoint(const char* op, Argument a_name, const Operand& a, Argument b_name,
                             const Operand& b) {
  if (const Overlap found = overlap(a, b); found != Overlap::no) {
    fail(ErrorCode::overlap, op, a_name, " (", a, overlap_verb(found), b_name, " (", b, ")");
  }
}

/// Whether `input`, broadcast to the shape of `out`, is `out` element for element.
inline bool is_in_place(const Operand& out, const Operand& input) {
  const int rank = out.shape().size();
  bool same = out.address == input.address && out.element_size == input.element_size;
  for (int axis = 0; same && axis < rank; ++axis) {
    same = out.stride(axis, rank) == input.stride(axis, rank);
  }
  return same;
}

/// The name in errors of operand `o` of an elementwise call that has `count` operands.
inline Argument elementwise_argument(std::size_t o, std::size_t count) {
  return o == 0 ? Argument{"output"}
                : Argument{"input", count > 2 ? static_cast<std::int64_t>(o) - 1 : -1};
}

/// Checks an elementwise call, whose output is operand 0. Returns whether there is any work.
template <std::size_t N>
bool validate_elementwise(const char* op, const std::array<Operand, N>& operands) {
  const Operand& out = operands[0];
  for (std::size_t i = 1; i < N; ++i) {
    if (!broadcasts_to(operands[i].shape(), out.shape())) {
      fail(ErrorCode::shape_mismatch, op, elementwise_argument(i, N), " has shape ",
           operands[i].shape(), ", which does not broadcast to the output's ", out.shape());
    }
  }
  if (out.layout->size() == 0) {
    return false;
  }
  require_writable(op, {"output"}, out);
  for (std::size_t i = 1; i < N; ++i) {
    require_pointer(op, elementwise_argument(i, N), operands[i]);
    if (!is_in_place(out, operands[i])) {
      require_disjoint(op, {"output"}, out, elementwise_argument(i, N), operands[i]);
    }
  }
  return true;
}

}  // namespace csl::detail
