#include "engine/elementwise/family.cuh"
#include "kernels/movement/fill.hpp"

namespace csl::detail {
namespace {

constexpr const char* kOp = "where";

/// fn::Where with a number for one of its choices, or for both.
template <class Element>
struct WhereNumber {
  Element number;
  Element other;
  bool number_if;

  CSL_INLINE Element operator()(bool condition, Element x) const {
    return condition == number_if ? number : x;
  }
  CSL_INLINE Element operator()(bool condition) const { return (*this)(condition, other); }
};

template <class Element>
void run_where(Executor executor, const AnySpan& out, const AnyView& condition,
               const ViewOrScalar& a, const ViewOrScalar& b) {
  const auto run = [&](const auto& op, const auto&... choices) {
    elementwise<kBuiltBackends>(kOp, executor, op,
                                {operand_of(out), operand_of(condition), operand_of(choices)...});
  };
  const auto bits_of = [&](const Scalar* number) {
    require_representable(kOp, {"input", number == a.scalar() ? 1 : 2}, out.dtype(), *number);
    return static_cast<Element>(bit_pattern(out.dtype(), *number));
  };
  using WithNumber = WhereNumber<Element>;
  if (a.view() && b.view()) {
    run(PackOp<fn::Where, Element, bool, Element, Element>(), *a.view(), *b.view());
  } else if (a.scalar() && b.scalar()) {
    run(PackOp<WithNumber, Element, bool>({bits_of(a.scalar()), bits_of(b.scalar()), true}));
  } else {
    const bool first = a.scalar() != nullptr;
    run(PackOp<WithNumber, Element, bool, Element>({bits_of((first ? a : b).scalar()), {}, first}),
        *(first ? b : a).view());
  }
}

}  // namespace
}  // namespace csl::detail

void csl::where(Executor executor, const AnySpan& out, const AnyView& condition,
                const ViewOrScalar& a, const ViewOrScalar& b) {
  using detail::kOp;
  if (condition.dtype() != DType::boolean) {
    detail::fail(ErrorCode::dtype_mismatch, kOp, "the condition is ", condition.dtype(),
                 ", not bool");
  }
  std::int64_t index = 1;
  for (const AnyView* choice : {a.view(), b.view()}) {
    detail::require_dtype(kOp, {"input", index++}, choice ? choice->dtype() : out.dtype(),
                          {"output"}, out.dtype());
  }
  detail::dispatch_size<8>(out.element_size(), [&](auto size) {
    using Element =
        std::conditional_t<size() == 8, std::uint64_t, typename detail::Bits<size()>::Word>;
    detail::run_where<Element>(executor, out, condition, a, b);
  });
}
