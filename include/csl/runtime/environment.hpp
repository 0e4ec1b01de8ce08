#pragma once

#include <cstdlib>
#include <cstring>

namespace csl::detail {

/// Whether the variable is set to anything but 0 or nothing.
inline bool is_set_in_environment(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr && *value != 0 && std::strcmp(value, "0") != 0;
}

}  // namespace csl::detail
