#pragma once

#include <cstdlib>
#include <cstring>

namespace csl::detail {

/// Whether the environment variable is set to a value other than "0" or the empty string.
inline bool is_set_in_environment(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr && *value != 0 && std::strcmp(value, "0") != 0;
}

}  // namespace csl::detail
