#pragma once

#include <atomic>
#include <cstdlib>
#include <cstring>

namespace csl {
namespace detail {

inline std::atomic<bool>& pointer_checks() {
  static std::atomic<bool> are_on = [] {
    const char* const value = std::getenv("CSL_CHECK_POINTERS");
    return value != nullptr && *value != 0 && std::strcmp(value, "0") != 0;
  }();
  return are_on;
}

}  // namespace detail

/// While on, ops ask CUDA where each tensor lies, and refuse memory that their executor cannot
/// reach. Returns the setting before. It starts off, unless the environment has
/// CSL_CHECK_POINTERS=1.
inline bool set_pointer_checks(bool on) { return detail::pointer_checks().exchange(on); }

}  // namespace csl
