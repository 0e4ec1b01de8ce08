#include "engine/elementwise/family.cuh"

namespace csl {
namespace {

struct ModOps : detail::Family<ModOps, detail::Ordered<NumberTypes, fn::Mod, fn::Fmod>> {};

}  // namespace

void mod(Executor executor, const AnySpan& out, const ViewOrScalar& a, const ViewOrScalar& b) {
  ModOps::run<fn::Mod>("mod", executor, out, a, b);
}

void fmod(Executor executor, const AnySpan& out, const ViewOrScalar& a, const ViewOrScalar& b) {
  ModOps::run<fn::Fmod>("fmod", executor, out, a, b);
}

}  // namespace csl
