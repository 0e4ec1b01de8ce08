#pragma once

// Checks a call of evaluate() for the row chain kernel, and brings its tensors to one shape.

#include <cstdint>

#include "csl/engine/rows/chain_work.hpp"
#include "csl/runtime/executor.hpp"
#include "engine/chain/arithmetic.hpp"

namespace csl::detail {

class ChainCall : public ChainWork {
 public:
  /// Throws if the call is not valid, or not one that the kernel can do.
  ChainCall(const char* name, Executor executor, const AnySpan& out, const Chain& steps);

  const Chain& chain;
  RowArithmetic arithmetic{};
  bool has_work = false;

 private:
  template <class... Words>
  [[noreturn]] void refuse(const Words&... words) const {
    fail(ErrorCode::unsupported, op, words...);
  }

  void assign_roles();
  void find_shape();
  void find_row_axes();
  void place_tensors();
  void place_lookup(const Chain::Step& step);
  void place_table(const AnyView& table);
  void place_scales(const Chain::Step& step);
  void require_memory(Executor executor) const;
  void split_axis(int axis, std::int64_t groups);

  [[nodiscard]] const AnyView& view(int t) const { return t == output ? out_ : chain.inputs()[t]; }
  [[nodiscard]] Argument name(int t) const {
    return t == output ? Argument{"output"} : Argument{"tensor", t};
  }

  AnyView out_;
  bool reduces_ = false;
  std::int64_t channel_groups_ = 0;
};

}  // namespace csl::detail
