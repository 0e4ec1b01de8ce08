#pragma once

// The planner does not depend on the op, so the library compiles it only once. This header declares
// its instantiations `extern`, and planners.cpp defines them.

#include "csl/engine/core/validate.hpp"
#include "csl/engine/elementwise/planner.hpp"

namespace csl::detail {

// NOLINTBEGIN(bugprone-macro-parentheses): a keyword cannot have them.
#define CSL_PLANNER_FOR(N, KEYWORD)                                                       \
  KEYWORD template struct Geometry<N>;                                                    \
  KEYWORD template struct FlatPlan<N>;                                                    \
  KEYWORD template struct PairedPlan<N>;                                                  \
  KEYWORD template struct StridedPlan<N>;                                                 \
  KEYWORD template struct TiledPlan<N>;                                                   \
  KEYWORD template struct ScalarPlan<N>;                                                  \
  KEYWORD template bool validate_elementwise(const char*, const std::array<Operand, N>&); \
  KEYWORD template void plan_elementwise(const Geometry<N>&, const PlanRequest&);
// NOLINTEND(bugprone-macro-parentheses)

/// Instantiates the planner for each number of operands, with the output, that the library's ops
/// have. `KEYWORD` is `extern` to declare the instantiations, or empty to define them.
#define CSL_PLANNERS(KEYWORD) \
  CSL_PLANNER_FOR(2, KEYWORD) \
  CSL_PLANNER_FOR(3, KEYWORD) CSL_PLANNER_FOR(4, KEYWORD) CSL_PLANNER_FOR(6, KEYWORD)

CSL_PLANNERS(extern)

}  // namespace csl::detail
