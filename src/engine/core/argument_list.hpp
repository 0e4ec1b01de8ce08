#pragma once

#include <cassert>

#include "csl/engine/core/reachability.hpp"

namespace csl::detail {

/// Checks the memory of a call's views, none of them empty, as they are added.
class ArgumentList {
 public:
  ArgumentList(const char* op, Executor executor) : op_(op), executor_(executor) {}

  /// An input and an output that both allow it may be the same view.
  void read(Argument name, const Operand& view, bool may_be_in_place = false) {
    require_pointer(op_, name, view);
    add({name, view, false, may_be_in_place});
  }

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

  static constexpr int kCapacity = 8;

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
