#pragma once

// Instantiates the library's elementwise ops. A source file lists its ops as a Family, and those
// whose elements have the same sizes share their kernels (see OneOf):
//
//     struct EluOps : Family<EluOps, Unary<FloatTypes, fn::Elu, fn::Celu>> {};
//     EluOps::run<fn::Elu>("elu", executor, out, x, alpha);
//
// A shared kernel takes as many registers as its most demanding op, so the ops of a family should
// cost about the same. The files of a folder may be compiled as one, so each names its own family.

#include <tuple>
#include <type_traits>

#include "csl/csl.hpp"
#include "csl/device/functors.cuh"
#include "csl/engine/elementwise/elementwise.cuh"
#include "engine/core/arguments.hpp"
#include "engine/core/build.cuh"
#include "engine/elementwise/one_of.cuh"
#include "engine/elementwise/planners.hpp"

namespace csl::detail {

/// For use in decltype: a list of just this op, or an empty one if the build omits one of its
/// types.
template <class Functor, class... T>
auto if_built(TypeTag<PackOp<Functor, T...>> /*op*/)
    -> std::conditional_t<kIsBuilt<T...>, TypeList<PackOp<Functor, T...>>, TypeList<>>;

/// For use in decltype: those of `Ops` whose types are all in the build.
template <class... Ops>
auto built_among(TypeList<Ops...> /*ops*/) -> decltype((if_built(TypeTag<Ops>{}) + ...));

/// The ops that share kernels. `Self` is the struct that derives from this one.
///
/// Each of `Groups`, such as Unary or Binary, lists its ops in a TypeList named `PackOps`. To be
/// reached through run(), a group also needs `kHas<Functor>`, which tells whether it lists a
/// functor, and a `run` that checks the arguments and dispatches on their dtype.
template <class Self, class... Groups>
struct Family {
  using PackOps = decltype(built_among((typename Groups::PackOps{} + ...)));

  /// Runs one of PackOps, or throws if the build omits one of its types.
  template <class Functor, class Out, class... In, class... Views>
  static void launch(const char* name, [[maybe_unused]] Executor executor,
                     [[maybe_unused]] const PackOp<Functor, Out, In...>& op,
                     [[maybe_unused]] const AnySpan& out, [[maybe_unused]] const Views&... inputs) {
    if constexpr (kIsBuilt<Out, In...>) {
      using Sizes = Signature<sizeof(Out), sizeof(In)...>;
      elementwise<kBuiltBackends>(name, executor, OneOf<Self, Sizes>(op),
                                  {operand_of(out), operand_of(inputs)...});
    } else {
      require_built(name, {dtype_of<In>..., dtype_of<Out>});
    }
  }

  /// Runs `Functor<T>` for the inputs' type T.
  template <template <class> class Functor, class... Arguments>
  static void run(const Arguments&... arguments) {
    static_assert((Groups::template kHas<Functor> + ...) == 1, "list each functor once");
    (run_in<Groups, Functor>(arguments...), ...);
  }

 private:
  template <class Group, template <class> class Functor, class... Arguments>
  static void run_in([[maybe_unused]] const Arguments&... arguments) {
    if constexpr (Group::template kHas<Functor>) {
      Group::template run<Self, Functor>(arguments...);
    }
  }
};

template <class Functor, class... T>
inline constexpr bool kGivesBool = std::is_same_v<std::invoke_result_t<Functor, Wide<T>...>, bool>;

/// `Functor` over inputs of one type, which is also the output's unless the functor gives bool.
template <class Functor, class T, class... More>
using OpOn =
    PackOp<Functor, std::conditional_t<kGivesBool<Functor, T, More...>, bool, T>, T, More...>;

/// Converts an op's parameter to the type in which its functor for `T` keeps it.
template <class T>
Wide<T> parameter(Scalar value) {
  return saturated<Wide<T>>(value);
}

template <class T>
Wide<T> parameter(double value) {
  return parameter<T>(Scalar(value));
}

template <class T>
bool parameter(bool value) {
  return value;
}

/// The base of a Family's groups. It lists each functor on each of `Types`, in every form that
/// `Forms<Functor<T>, T>` gives, such as on two tensors or on a tensor and a number.
template <template <class, class> class Forms, class Types, template <class> class... Functors>
struct Group;

template <template <class, class> class Forms, class... T, template <class> class... Functors>
struct Group<Forms, TypeList<T...>, Functors...> {
  template <template <class> class Functor>
  using OnEachType = decltype((Forms<Functor<T>, T>{} + ...));
  using PackOps = decltype((OnEachType<Functors>{} + ...));
  using AnyType = std::tuple_element_t<0, std::tuple<T...>>;  ///< For when any one will do.

  template <template <class> class Functor>
  static constexpr bool kHas = (std::is_same_v<Functor<AnyType>, Functors<AnyType>> || ...);
};

template <class Functor, class T>
using OneTensor = TypeList<OpOn<Functor, T>>;

/// A group of ops that take one tensor, and then any parameters of the functor.
template <class Types, template <class> class... Functors>
struct Unary : Group<OneTensor, Types, Functors...> {
  template <class Ops, template <class> class Functor, class... Parameters>
  static void run(const char* name, Executor executor, const AnySpan& out, const AnyView& x,
                  Parameters... parameters) {
    constexpr bool kBool = kGivesBool<Functor<typename Unary::AnyType>, typename Unary::AnyType>;
    dispatch(name, Types{}, common_dtype(name, out, kBool, &x, nullptr), [&](auto tag) {
      using T = typename decltype(tag)::type;
      const OpOn<Functor<T>, T> op(Functor<T>{parameter<T>(parameters)...});
      Ops::launch(name, executor, op, out, x);
    });
  }
};

template <class Functor, class T>
using TwoTensors = TypeList<OpOn<Functor, T, T>>;

/// A group of ops that take two tensors, and then any parameters of the functor.
template <class Types, template <class> class... Functors>
struct Binary : Group<TwoTensors, Types, Functors...> {
  template <class Ops, template <class> class Functor, class... Parameters>
  static void run(const char* name, Executor executor, const AnySpan& out, const AnyView& a,
                  const AnyView& b, Parameters... parameters) {
    dispatch(name, Types{}, common_dtype(name, out, false, &a, &b), [&](auto tag) {
      using T = typename decltype(tag)::type;
      const OpOn<Functor<T>, T, T> op(Functor<T>{parameter<T>(parameters)...});
      Ops::launch(name, executor, op, out, a, b);
    });
  }
};

/// A binary functor with a number for one input: the first if `kFirst`, and otherwise the second.
template <class Functor, class T, bool kFirst>
struct WithNumber {
  Wide<T> number;

  CSL_INLINE auto operator()(Wide<T> x) const {
    return kFirst ? Functor{}(number, x) : Functor{}(x, number);
  }

  template <class Same = Functor>
  CSL_INLINE auto fast_path(bool& holds, Wide<T> x) const
      -> decltype(Same{}.fast_path(holds, x, x)) {
    return kFirst ? Same{}.fast_path(holds, number, x) : Same{}.fast_path(holds, x, number);
  }
};

/// Groups of ops with two inputs, either of which may be a number. Unless `kOrdered`, the op is
/// commutative, and a number is always passed second, which saves compiling one form.
template <bool kOrdered>
struct WithNumbers {
  template <class Functor, class T>
  using NumberFirst = OpOn<WithNumber<Functor, T, kOrdered>, T>;
  template <class Functor, class T>
  using NumberSecond = OpOn<WithNumber<Functor, T, false>, T>;
  template <class Functor, class T>
  using Forms =
      decltype(TwoTensors<Functor, T>{} + TypeList<NumberSecond<Functor, T>>{} +
               std::conditional_t<kOrdered, TypeList<NumberFirst<Functor, T>>, TypeList<>>{});

  template <class Types, template <class> class... Functors>
  struct Of : Group<Forms, Types, Functors...> {
    template <class Ops, template <class> class Functor>
    static void run(const char* name, Executor executor, const AnySpan& out, const ViewOrScalar& a,
                    const ViewOrScalar& b) {
      using Any = typename Of::AnyType;
      const DType dtype =
          common_dtype(name, out, kGivesBool<Functor<Any>, Any, Any>, a.view(), b.view());
      dispatch(name, Types{}, dtype, [&](auto tag) {
        using T = typename decltype(tag)::type;
        const auto as_operand = [&](const Scalar& value) {
          require_representable(name, {"input", a.scalar() ? 0 : 1}, dtype, value);
          return value.visit([](auto number) { return numeric_cast<Wide<T>>(number); });
        };
        if (a.scalar()) {
          Ops::launch(name, executor, NumberFirst<Functor<T>, T>({as_operand(*a.scalar())}), out,
                      *b.view());
        } else if (b.scalar()) {
          Ops::launch(name, executor, NumberSecond<Functor<T>, T>({as_operand(*b.scalar())}), out,
                      *a.view());
        } else {
          Ops::launch(name, executor, OpOn<Functor<T>, T, T>(), out, *a.view(), *b.view());
        }
      });
    }
  };
};

template <class Types, template <class> class... Functors>
using Ordered = WithNumbers<true>::Of<Types, Functors...>;

template <class Types, template <class> class... Functors>
using Commutative = WithNumbers<false>::Of<Types, Functors...>;

}  // namespace csl::detail
