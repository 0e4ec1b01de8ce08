#pragma once

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "csl/csl.h"
#include "csl/csl.hpp"

struct csl_chain {
  csl::Chain steps;
  std::vector<DLDevice> devices;  ///< Of its tensors. They are checked once it has an executor.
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

  [[nodiscard]] ChainOperand operand(const char* name, const csl_value& value) const;

  /// The devices of the tensors from here on are added to `devices`.
  void note_devices(std::vector<DLDevice>& devices) { noted_ = &devices; }

 private:
  void require_reachable(const char* name, DLDevice device) const;

  template <class Enum>
  Enum choice(const char* name, std::int32_t value, Enum last) const;

  const char* op_;
  std::optional<Executor> executor_;
  int device_ = 0;
  std::vector<DLDevice>* noted_ = nullptr;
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

/// The whole of a function that adds a step to `chain`.
template <class Body>
csl_status guard_step(const char* op, csl_chain* chain, const Body& body) noexcept {
  return guard(op, [&](Call& call) {
    std::vector<DLDevice> devices = call.required("chain", chain).devices;
    call.note_devices(devices);
    body(call, chain->steps);
    chain->devices = std::move(devices);
  });
}

}  // namespace csl::c
