#pragma once

#include "csl/values/macros.hpp"

namespace csl::detail {

/// The state of a row op that adds.
template <class Real>
struct Total {
  Real sum = 0;

  [[nodiscard]] CSL_INLINE Total merged(const Total& other) const { return {sum + other.sum}; }
};

}  // namespace csl::detail
