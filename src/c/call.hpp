#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <vector>

#include "csl/csl.h"
#include "csl/csl.hpp"

struct csl_chain {
  csl_chain(const csl::AnyView& x, DLDevice device) : steps(x) {
    std::fill(std::begin(devices), std::end(devices), device);
  }

  csl::Chain steps;
  DLDevice devices[csl::Chain::kMaxInputs + 1];  ///< Of its inputs, and of one about to be refused.
};

namespace csl::c {

/// Checks the arguments of one C call, and turns them into C++'s. Each `name` is for errors.
class Call {
 public:
  explicit Call(const char* op) : op_(op) {}

  /// Tensors from here on must lie where `stream` can reach them.
  void run_on(csl_stream stream);
  [[nodiscard]] Executor executor() const { return executor_.value_or(host); }

  template <class T>
  T& required(const char* name, T* pointer) const {
    if (pointer == nullptr) {
      detail::fail(ErrorCode::invalid_argument, op_, name, " is NULL");
    }
    return *pointer;
  }

  [[nodiscard]] AnySpan tensor(const char* name, const DLTensor* tensor) const;
  [[nodiscard]] AnySpan optional_tensor(const char* name, const DLTensor* tensor) const;
  [[nodiscard]] std::vector<AnySpan> tensors(const char* name, const DLTensor* first,
                                             std::size_t count) const;
  [[nodiscard]] ViewOrScalar value(const char* name, const csl_value& value) const;
  [[nodiscard]] Scalar number(const char* name, const csl_value& value) const;
  [[nodiscard]] Dims dims(const char* name, const std::int64_t* values, std::size_t count) const;
  [[nodiscard]] PadMode pad_mode(const char* name, csl_pad_mode mode) const;
  [[nodiscard]] PoolWindow window(const char* name, const csl_pool_window* window) const;
  [[nodiscard]] ResizeOptions resize(const csl_resize_options* options) const;
  [[nodiscard]] const Chain& chain(const char* name, const csl_chain* chain) const;

  /// value() for a chain's next step. The chain notes the device until it has an executor.
  [[nodiscard]] ViewOrScalar step_value(csl_chain* chain, const char* name,
                                        const csl_value& value) const;

 private:
  void require_reachable(const char* name, DLDevice device) const;

  template <class Enum>
  Enum choice(const char* name, std::int32_t value, Enum last) const;

  const char* op_;
  std::optional<Executor> executor_;
  int device_ = 0;
};

/// Within a catch block: keeps the exception's message for csl_last_error(), and gives its status.
csl_status report_exception() noexcept;

/// The whole of a C function.
template <class Body>
csl_status guard(const char* op, const Body& body) noexcept {
  try {
    Call call(op);
    body(call);
    return CSL_OK;
  } catch (...) {
    return report_exception();
  }
}

template <class Body>
csl_status guard(const char* op, csl_stream stream, const Body& body) noexcept {
  return guard(op, [&](Call& call) {
    call.run_on(stream);
    body(call);
  });
}

}  // namespace csl::c
