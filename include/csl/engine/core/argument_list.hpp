#pragma once

#include <cassert>

#include "csl/engine/core/reachability.hpp"

namespace csl::detail {

/// Checks the memory of a call's views as they are added: that each pointer is valid, and that no
/// output overlaps itself or another view. None of the views may be empty.
class ArgumentList {
 public:
  ArgumentList(const char* op, Executor executor) : op_(op), executor_(executor) {}

  /// Adds an input. It may be the very same view as an output if both pass `may_be_in_place`.
  void read(Argument name, const Operand& view, bool may_be_in_place = false) {
    require_pointer(op_, name, view);
    add({name, view, false, may_be_in_place});
  }

  /// Adds an output.
  void write(Argument name, const Operand& view, bool may_be_in_place = false) {
    require_writable(op_, name, view);
    add({name, view, true, may_be_in_place});
  }

 private:
  struct Entry {
    Argument name;
    Operand view;
    bool is_written;
    bool may_be_in_place;
  };

  static constexpr int kCapacity = 12;

  void add(const Entry& entry) {
    require_reachable(op_, executor_, entry.name, entry.view);
    for (int i = 0; i < count_; ++i) {
      const Entry& output = entry.is_written ? entry : entries_[i];
      const Entry& other = entry.is_written ? entries_[i] : entry;
      const bool may_be_same = !other.is_written && other.may_be_in_place && output.may_be_in_place;
      if (output.is_written && !(may_be_same && is_in_place(output.view, other.view))) {
        require_disjoint(op_, output.name, output.view, other.name, other.view);
      }
    }
    assert(count_ < kCapacity);
    entries_[count_++] = entry;
  }

  const char* op_;
  Executor executor_;
  int count_ = 0;
  Entry entries_[kCapacity];
};

}  // namespace csl::detail
