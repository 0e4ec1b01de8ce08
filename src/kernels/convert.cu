#include "engine/elementwise/family.cuh"
#include "kernels/movement/copy.hpp"

namespace csl {
namespace {

template <class To, class From>
using Conversion = detail::PackOp<fn::Identity, To, From>;

template <class Types>
struct AllPairs;

template <class... T>
struct AllPairs<TypeList<T...>> {
  template <class To>
  using Into = decltype((
      std::conditional_t<std::is_same_v<To, T>, TypeList<>, TypeList<Conversion<To, T>>>{} + ...));
  using PackOps = decltype((Into<T>{} + ...));
};

struct Ops : detail::Family<Ops, AllPairs<AllTypes>> {};

}  // namespace

void convert(Executor executor, const AnySpan& out, const AnyView& x) {
  dispatch("convert", AllTypes{}, out.dtype(), [&](auto to) {
    dispatch("convert", AllTypes{}, x.dtype(), [&](auto from) {
      using To = typename decltype(to)::type;
      using From = typename decltype(from)::type;
      if constexpr (std::is_same_v<To, From>) {
        detail::copy_as("convert", executor, out, x);
      } else {
        Ops::launch("convert", executor, Conversion<To, From>(), out, x);
      }
    });
  });
}

}  // namespace csl
