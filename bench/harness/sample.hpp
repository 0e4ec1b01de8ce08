#pragma once

// Checks a part of a result on the CPU, for ops whose oracle is too slow for all of it.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <vector>

#include "csl/csl.hpp"
#include "oracle/expected.hpp"

namespace bench {

/// The same slice, at the start or the end, of tensors that differ only on some axes.
class Sample {
 public:
  /// It takes all of the axes for which `is_whole` holds, and as few elements as it then can.
  Sample(cudaStream_t stream, const csl::Dims& shape, const std::function<bool(int)>& is_whole,
         bool at_end)
      : stream_(stream), kept_(csl::Dims::filled(shape.size(), 0)), at_end_(at_end) {
    constexpr std::int64_t kElements = 30000;
    std::int64_t taken = 1;
    for (int axis = 0; axis < shape.size(); ++axis) {
      taken *= is_whole(axis) ? shape[axis] : 1;
    }
    for (int axis = shape.size() - 1; axis >= 0; --axis) {
      if (!is_whole(axis)) {
        kept_[axis] = std::clamp<std::int64_t>(kElements / taken, 1, shape[axis]);
        taken *= kept_[axis];
      }
    }
  }

  /// Valid while the sample lives.
  oracle::Doubles of(csl::AnyView view) {
    for (int axis = 0; axis < view.rank(); ++axis) {
      if (kept_[axis] > 0) {
        view = at_end_ ? view.sliced(axis, -kept_[axis]) : view.sliced(axis, 0, kept_[axis]);
      }
    }
    csl::Tensor<double> doubles(stream_, view.shape());
    csl::convert(stream_, doubles, view);
    return {downloads_.emplace_back(doubles.download()).data(), view.shape()};
  }

 private:
  cudaStream_t stream_;
  csl::Dims kept_;  ///< 0 for a whole axis.
  bool at_end_;
  std::vector<std::vector<double>> downloads_;
};

inline std::uint64_t count_wrong(const oracle::Expected& expected, csl::DType dtype,
                                 const oracle::Doubles& results) {
  std::uint64_t wrong = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    wrong += expected[i].allows(dtype, results.data()[i]) ? 0 : 1;
  }
  return wrong;
}

}  // namespace bench
