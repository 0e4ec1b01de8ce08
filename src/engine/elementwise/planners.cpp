#include "engine/elementwise/planners.hpp"

namespace csl::detail {

CSL_PLANNERS()

}  // namespace csl::detail
