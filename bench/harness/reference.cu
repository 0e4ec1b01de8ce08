#include "reference.hpp"

#include "csl/device/numeric_cast.hpp"
#include "csl/device/strided_range.cuh"

namespace bench {
namespace {

constexpr int kBlocks = 4096;
constexpr int kThreads = 256;

struct Source {
  const void* data = nullptr;
  csl::DType dtype{};
  csl::Layout layout;
};

struct Sources {
  Source of_input[3];
  bool are_integers = false;
};

template <class... T>
__device__ double read(const Source& source, std::int64_t offset, csl::TypeList<T...> /*types*/) {
  double value = 0;
  ((source.dtype == csl::dtype_of<T>
        ? value = csl::numeric_cast<double>(static_cast<const T*>(source.data)[offset])
        : 0),
   ...);
  return value;
}

__device__ double read_element(const Source& source, std::int64_t index, double otherwise) {
  return source.data == nullptr ? otherwise
                                : read(source, source.layout.offset_of(index), csl::AllTypes{});
}

__device__ double read_remapped(const Expectation& expected, const Source& source,
                                const csl::Dims& shape, std::int64_t index) {
  std::int64_t offset = 0;
  for (int axis = shape.size() - 1; axis >= 0; index /= shape[axis--]) {
    const std::int64_t extent = source.layout.shape()[axis];
    std::int64_t at = index % shape[axis];
    at =
        expected.formula == Formula::repeat ? at / expected.shift[axis] : at - expected.shift[axis];
    while (at < 0 || at >= extent) {
      if (expected.mode == csl::PadMode::constant) {
        return expected.parameters[0];
      }
      if (expected.mode == csl::PadMode::edge || extent == 1) {
        at = at < 0 ? 0 : extent - 1;
      } else if (expected.mode == csl::PadMode::reflect) {
        at = at < 0 ? -at : 2 * (extent - 1) - at;
      } else {
        at = (at % extent + extent) % extent;
      }
    }
    offset += at * source.layout.strides()[axis];
  }
  return read(source, offset, csl::AllTypes{});
}

template <class Out>
__global__ void check(Expectation expected, csl::TensorView<Out> out, Sources sources,
                      double tolerance, unsigned long long* wrong) {
  const Source* const in = sources.of_input;
  for (const std::int64_t i : csl::grid_stride(out.size())) {
    constexpr bool kIntegers = std::is_integral_v<Out>;
    const double exact = expected.formula >= Formula::pad
                             ? read_remapped(expected, in[0], out.shape(), i)
                             : oracle::evaluate(expected.formula, expected.parameters, kIntegers,
                                                read_element(in[0], i, 0),
                                                read_element(in[1], i, expected.later_inputs[0]),
                                                read_element(in[2], i, expected.later_inputs[1]));
    const bool wraps = kIntegers && sources.are_integers;
    const auto want = csl::numeric_cast<double>(
        wraps ? csl::numeric_cast<Out>(csl::numeric_cast<std::int64_t>(exact))
              : csl::numeric_cast<Out>(exact));
    const auto got = csl::numeric_cast<double>(out[i]);
    // The added 1 allows for cancellation. The tests, not this, hold ops to their ULP bounds.
    if (got != want && !(isnan(got) && isnan(want)) &&
        !(fabs(got - want) <= tolerance * (fabs(want) + 1))) {
      atomicAdd(wrong, 1ULL);
    }
  }
}

template <class T>
__global__ void fill_randomly(csl::Span<T> values, Range range, std::uint64_t seed) {
  for (const std::int64_t i : csl::grid_stride(values.size())) {
    std::uint64_t bits = i + (seed << 40);
    for (int round = 0; round < 3; ++round) {
      bits = (bits ^ bits >> 31) * 0x9E3779B97F4A7C15;
    }
    const double value = range.from + static_cast<double>(bits) * 0x1p-64 * (range.to - range.from);
    values[i] =
        std::is_same_v<T, bool> ? csl::numeric_cast<T>(bits >> 63) : csl::numeric_cast<T>(value);
  }
}

double tolerance_for(Formula formula, csl::DType dtype) {
  if (formula <= Formula::constant || formula >= Formula::pad) {
    return 0;
  }
  switch (dtype) {  // clang-format off
    case csl::DType::bf16: return 0x1p-7;
    case csl::DType::f16: return 0x1p-10;
    case csl::DType::f32: return 0x1p-20;
    default: return 0x1p-48;
  }  // clang-format on
}

}  // namespace

void randomize(cudaStream_t stream, void* data, csl::DType dtype, std::int64_t count, Range range,
               std::uint64_t seed) {
  csl::dispatch("randomize", csl::AllTypes{}, dtype, [&](auto tag) {
    using T = typename decltype(tag)::type;
    fill_randomly<T><<<kBlocks, kThreads, 0, stream>>>({static_cast<T*>(data), count}, range, seed);
  });
}

std::uint64_t count_wrong(cudaStream_t stream, const Expectation& expected, const csl::AnyView& out,
                          const std::vector<csl::AnyView>& inputs) {
  Sources sources;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const csl::AnyView input =
        expected.formula >= Formula::pad ? inputs[i] : inputs[i].broadcast_to(out.shape());
    sources.of_input[i] = {input.data(), input.dtype(), input.layout()};
    sources.are_integers =
        inputs[0].dtype() >= csl::DType::i8 && inputs[0].dtype() <= csl::DType::boolean;
  }
  csl::Tensor<unsigned long long> wrong(stream, {1});
  csl::check_cuda(cudaMemsetAsync(wrong.data(), 0, sizeof(*wrong.data()), stream), "count_wrong");
  csl::dispatch("count_wrong", csl::AllTypes{}, out.dtype(), [&](auto tag) {
    using T = typename decltype(tag)::type;
    check<T><<<kBlocks, kThreads, 0, stream>>>(
        expected, out.as<T>(), sources, tolerance_for(expected.formula, out.dtype()), wrong.data());
  });
  csl::check_cuda(cudaGetLastError(), "count_wrong");
  return wrong.download()[0];
}

}  // namespace bench
