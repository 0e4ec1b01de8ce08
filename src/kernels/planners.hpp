#pragma once

// The planner does not depend on the op, so the library compiles it once.

#include "csl/engine/plan/tile_planner.hpp"
#include "csl/engine/plan/validate.hpp"

namespace csl::detail {

extern template bool plan_tiles(const Geometry<2>&, int, TiledPlan<2>&);
extern template bool plan_tiles(const Geometry<3>&, int, TiledPlan<3>&);
extern template bool validate_elementwise(const char*, const std::array<Operand, 2>&);
extern template bool validate_elementwise(const char*, const std::array<Operand, 3>&);

}  // namespace csl::detail
