// CUB and Thrust on contiguous operands. They get csl's functors, so only the engines differ.

#include "peers.hpp"

#include <thrust/execution_policy.h>
#include <thrust/fill.h>
#include <thrust/transform.h>

#include <cub/device/device_transform.cuh>

#include "csl/device/functors.cuh"

namespace bench {
namespace {

template <class Out, class Functor>
struct Rounded {
  Functor functor;

  template <class... In>
  __host__ __device__ Out operator()(In... inputs) const {
    return csl::numeric_cast<Out>(functor(csl::widen(inputs)...));
  }
};

template <class Out, class In, class Functor, std::size_t... I>
Peers transform_peers(Functor functor, std::index_sequence<I...> /*inputs*/) {
  const Rounded<Out, Functor> rounded{functor};
  return {
      [=](csl::Executor executor, const Operands& o) {
        csl::check_cuda(
            cub::DeviceTransform::Transform(cuda::std::make_tuple(o.inputs[I].as<In>().data()...),
                                            o.outputs[0].as<Out>().data(), o.outputs[0].size(),
                                            rounded, executor.stream()),
            "cub");
      },
      [=](csl::Executor executor, const Operands& o) {
        const auto policy = thrust::cuda::par_nosync.on(executor.stream());
        const csl::View<In> x = o.inputs[0].as<In>().flat();
        Out* const out = o.outputs[0].as<Out>().data();
        if constexpr (sizeof...(I) == 1) {
          thrust::transform(policy, x.begin(), x.end(), out, rounded);
        } else {
          thrust::transform(policy, x.begin(), x.end(), o.inputs[1].as<In>().data(), out, rounded);
        }
      }};
}

template <class T>
Peers fill_peers(T value) {
  return {{}, [=](csl::Executor executor, const Operands& o) {
            const csl::Span<T> out = o.outputs[0].as<T>().flat();
            thrust::fill(thrust::cuda::par_nosync.on(executor.stream()), out.begin(), out.end(),
                         value);
          }};
}

template <class T>
Peers same_type_peers(const Expectation& expected) {
  namespace fn = csl::fn;
  const auto unary = [](auto f) { return transform_peers<T, T>(f, std::make_index_sequence<1>{}); };
  const auto binary = [](auto f) {
    return transform_peers<T, T>(f, std::make_index_sequence<2>{});
  };
  const auto p = [&](int i) { return static_cast<csl::Wide<T>>(expected.parameters[i]); };
  switch (expected.formula) {  // clang-format off
    case Formula::constant: return fill_peers(csl::numeric_cast<T>(expected.parameters[0]));
    case Formula::relu: return unary(fn::Relu<T>{});
    case Formula::leaky_relu: return unary(fn::LeakyRelu<T>{p(0)});
    case Formula::clip: return unary(fn::Clip<T>{p(0), p(1)});
    case Formula::abs: return unary(fn::Abs<T>{});
    case Formula::tanh: return unary(fn::Tanh<T>{});
    case Formula::sigmoid: return unary(fn::Sigmoid<T>{});
    case Formula::elu: return unary(fn::Elu<T>{p(0)});
    case Formula::softplus: return unary(fn::Softplus<T>{});
    case Formula::silu: return unary(fn::Silu<T>{});
    case Formula::gelu: return unary(fn::Gelu<T>{});
    case Formula::mish: return unary(fn::Mish<T>{});
    case Formula::power: return unary(fn::Power<T>{p(0), p(1), p(2)});
    case Formula::add: return binary(fn::Add<T>{});
    case Formula::sub: return binary(fn::Sub<T>{});
    case Formula::mul: return binary(fn::Mul<T>{});
    case Formula::div: return binary(fn::Div<T>{});
    case Formula::max: return binary(fn::Max<T>{});
    case Formula::min: return binary(fn::Min<T>{});
    case Formula::axpby: return binary(fn::Axpby<T>{p(0), p(1)});
    default: return {};
  }  // clang-format on
}

bool is_flat(const Operands& operands, const csl::Dims& shape) {
  bool flat = operands.outputs[0].is_contiguous();
  for (const csl::AnyView& input : operands.inputs) {
    flat = flat && input.is_contiguous() && input.shape() == shape;
  }
  return flat;
}

}  // namespace

Peers find_peers(const Expectation& expected, const std::vector<Operands>& checks) {
  const Operands& operands = checks[0];
  const csl::DType to = operands.outputs[0].dtype();
  const csl::DType from = operands.inputs.empty() ? to : operands.inputs[0].dtype();
  Peers peers;
  const bool has_number = expected.formula >= Formula::prelu && operands.inputs.size() == 1;
  if (checks.size() > 1 || has_number || !is_flat(operands, operands.outputs[0].shape()) ||
      to > csl::DType::f64 || from > csl::DType::f64) {
    return peers;
  }
  csl::dispatch("peers", csl::FloatTypes{}, to, [&](auto to_tag) {
    csl::dispatch("peers", csl::FloatTypes{}, from, [&](auto from_tag) {
      using To = typename decltype(to_tag)::type;
      using From = typename decltype(from_tag)::type;
      if (expected.formula == Formula::identity) {
        peers = transform_peers<To, From>(csl::fn::Identity{}, std::make_index_sequence<1>{});
      } else if constexpr (std::is_same_v<To, From>) {
        peers = same_type_peers<To>(expected);
      }
    });
  });
  return peers;
}

}  // namespace bench
