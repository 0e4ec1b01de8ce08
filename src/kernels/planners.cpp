#include "planners.hpp"

namespace csl::detail {

template bool plan_tiles(const Geometry<2>&, int, TiledPlan<2>&);
template bool plan_tiles(const Geometry<3>&, int, TiledPlan<3>&);
template bool validate_elementwise(const char*, const std::array<Operand, 2>&);
template bool validate_elementwise(const char*, const std::array<Operand, 3>&);

}  // namespace csl::detail
