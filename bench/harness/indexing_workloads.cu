// gather and scatter_add, with uniformly random indices. The second output is the flag.

#include <cmath>

#include "csl/device/numeric_cast.hpp"
#include "csl/device/strided_range.cuh"
#include "workload.hpp"

namespace bench {
namespace {

using csl::AnySpan;
using csl::AnyView;
using csl::DType;
using csl::Executor;

/// For each element of the dense tensor, copies from the table or adds to it.
__global__ void index_naively(bool gathers, csl::TensorSpan<float> dense,
                              csl::TensorSpan<float> table, csl::TensorView<std::int64_t> indices,
                              int axis) {
  const std::int64_t inner = table.strides()[axis];
  for (const std::int64_t i : csl::grid_stride(dense.size())) {
    const std::int64_t outer = i / inner / indices.size();
    const std::int64_t index = indices[i / inner % indices.size()];
    float* const entry = table.data() + (outer * table.shape()[axis] + index) * inner + i % inner;
    if (gathers) {
      dense.data()[i] = *entry;
    } else {
      atomicAdd(entry, dense.data()[i]);
    }
  }
}

template <class T>
csl::Tensor<T> contiguous_copy(cudaStream_t stream, const AnyView& x) {
  csl::Tensor<T> copy(stream, x.shape());
  csl::convert(stream, copy, x);
  return copy;
}

/// Whole numbers, so that sums do not depend on their order.
void randomize_whole(cudaStream_t stream, const AnyView& x, Range range) {
  csl::Tensor<std::int64_t> values(stream, x.shape());
  randomize(stream, values.data(), DType::i64, values.size(), range, x.size());
  csl::convert(stream, AnySpan(const_cast<void*>(x.data()), x.dtype(), x.shape(), x.strides()),
               values);
}

std::uint64_t verify(cudaStream_t stream, const Operands& o, const Call& call, bool gathers,
                     int axis) {
  csl::fill(stream, o.outputs[0], 0);
  auto input = contiguous_copy<float>(stream, o.inputs[0]);
  auto expected = contiguous_copy<float>(stream, o.outputs[0]);
  const auto indices = contiguous_copy<std::int64_t>(stream, o.inputs[1]);
  index_naively<<<4096, 256, 0, stream>>>(gathers, (gathers ? expected : input).span(),
                                          (gathers ? input : expected).span(), indices, axis);
  call(stream, o);
  return count_wrong(stream, {}, o.outputs[0], {expected});
}

/// The case's inputs are the table and the indices, for scatter_add too.
Workload make_indexing(const Case& spec) {
  const bool gathers = spec.op == "gather";
  const csl::Dims& table = spec.inputs[0].layout.shape();
  const csl::Dims& indices = spec.inputs[1].layout.shape();
  const int axis =
      csl::detail::resolve_axis(spec.op.c_str(), spec.integer("axis", 0), table.size());
  csl::Dims dense = table;
  dense.erase(axis);
  for (int i = 0; i < indices.size(); ++i) {
    dense.insert(axis + i, indices[i]);
  }

  Workload work = with_outputs(spec, {dense});
  work.inputs[1].dtype = spec.dtype("with", DType::i64);
  if (!gathers) {
    std::swap(work.inputs[0], work.outputs[0]);
  }
  work.outputs.push_back({csl::Layout(), 0, DType::i32});
  work.call = [=](Executor executor, const Operands& o) {
    (gathers ? csl::gather : csl::scatter_add)(executor, o.outputs[0], o.inputs[0], o.inputs[1],
                                               axis, o.outputs[1]);
  };
  work.prepare = [=](cudaStream_t stream, const Operands& o) {
    randomize_whole(stream, o.inputs[0], {-2.5, 2.5});
    randomize_whole(stream, o.inputs[1], {0, static_cast<double>(table[axis])});
  };
  work.verify = [=, call = work.call](cudaStream_t stream, const Operands& o) {
    return verify(stream, o, call, gathers, axis);
  };

  // Slices of the table that no index names cost nothing, and each of the others counts once.
  const auto count = static_cast<double>(spec.inputs[1].layout.size());
  const double named = -std::expm1(-count / static_cast<double>(table[axis])) *
                       static_cast<double>(spec.inputs[0].layout.size());
  const auto elements = csl::Layout(dense).size() + std::llround(named) * (gathers ? 1 : 2);
  work.traffic = elements * csl::size_of(spec.input_type) +
                 spec.inputs[1].layout.size() * csl::size_of(work.inputs[1].dtype);
  return work;
}

}  // namespace

Recipes indexing_recipes() {
  const Recipe recipe{2, {"axis", "with"}, make_indexing};
  return {{"gather", recipe}, {"scatter_add", recipe}};
}

}  // namespace bench
