#pragma once

#include <atomic>

#include "csl/runtime/environment.hpp"

namespace csl {
namespace detail {

inline std::atomic<bool>& pointer_checks() {
  static std::atomic<bool> are_on = is_set_in_environment("CSL_CHECK_POINTERS");
  return are_on;
}

}  // namespace detail

/// While on, ops ask CUDA where each tensor lies, and refuse memory that their executor cannot
/// reach. Returns the previous setting. It starts off, unless the environment has
/// CSL_CHECK_POINTERS=1.
inline bool set_pointer_checks(bool on) { return detail::pointer_checks().exchange(on); }

}  // namespace csl
