#include "call.hpp"

#include "csl/interop/dlpack.hpp"

namespace csl::c {

using detail::fail;

static_assert(CSL_SELU_ALPHA == kSeluAlpha && CSL_SELU_GAMMA == kSeluGamma);
static_assert(CSL_SCRATCH_BYTES == kScratchBytes);

void Call::run_on(csl_stream stream) {
  if (stream == CSL_HOST) {
    executor_ = host;
  } else {
    executor_ = Executor(stream, cudaStreamLegacy);
    device_ = current_device(op_);
  }
}

void Call::require_reachable(const char* name, DLDevice device) const {
  if (noted_ != nullptr) {
    noted_->push_back(device);
  }
  const int type = device.device_type;
  if (!executor_ || type == kDLCUDAHost || type == kDLCUDAManaged) {
    return;
  }
  if (!executor_->is_stream()) {
    if (type != kDLCPU) {
      fail(ErrorCode::invalid_argument, op_, name, " has device type ", type,
           ", but CSL_HOST needs kDLCPU, kDLCUDAHost or kDLCUDAManaged");
    }
  } else if (type != kDLCUDA) {
    fail(ErrorCode::invalid_argument, op_, name, " has device type ", type,
         ", but a stream needs kDLCUDA, kDLCUDAHost or kDLCUDAManaged");
  } else if (device.device_id != device_) {
    fail(ErrorCode::invalid_argument, op_, name, " is on device ", device.device_id,
         ", but the current device is ", device_);
  }
}

AnySpan Call::tensor(const char* name, const DLTensor* tensor) const {
  require_reachable(name, required(name, tensor).device);
  return detail::view_of_dlpack(op_, name, *tensor);
}

AnySpan Call::optional_tensor(const char* name, const DLTensor* tensor) const {
  return tensor != nullptr ? this->tensor(name, tensor) : AnySpan();
}

// An op reads its list several times, so one allocation costs less than converting on demand.
std::vector<AnySpan> Call::tensors(const char* name, const DLTensor* first,
                                   std::size_t count) const {
  if (count > INT32_MAX) {
    fail(ErrorCode::invalid_argument, op_, name, " has a count of ", count);
  }
  std::vector<AnySpan> views;
  views.reserve(count);
  for (std::size_t i = 0; i < count; ++i) {
    const DLTensor* const item = &required(name, first) + i;
    try {
      views.push_back(tensor(name, item));
    } catch (const Error& error) {
      throw Error(error.code(), detail::text(error.what(), " (at index ", i, ")"));
    }
  }
  return views;
}

ViewOrScalar Call::value(const char* name, const csl_value& value) const {
  if (value.kind < CSL_TENSOR || value.kind > CSL_INTEGER) {
    fail(ErrorCode::invalid_argument, op_, name, " has kind ", value.kind,
         ", not CSL_TENSOR, CSL_REAL or CSL_INTEGER");
  }
  return value.kind == CSL_TENSOR ? ViewOrScalar(tensor(name, value.tensor))
                                  : ViewOrScalar(number(name, value));
}

Scalar Call::number(const char* name, const csl_value& value) const {
  if (value.kind != CSL_REAL && value.kind != CSL_INTEGER) {
    fail(ErrorCode::invalid_argument, op_, name, " has kind ", value.kind,
         ", not CSL_REAL or CSL_INTEGER");
  }
  return value.kind == CSL_REAL ? Scalar(value.real) : Scalar(value.integer);
}

Dims Call::dims(const char* name, const std::int64_t* values, std::size_t count) const {
  if (count > kMaxRank) {
    fail(ErrorCode::invalid_argument, op_, name, " has ", count, " values, more than ", kMaxRank);
  }
  return count == 0 ? Dims() : Dims(&required(name, values), count);
}

template <class Enum>
Enum Call::choice(const char* name, std::int32_t value, Enum last) const {
  if (value < 0 || value > static_cast<int>(last)) {
    fail(ErrorCode::invalid_argument, op_, name, " is ", value, ", not 0 to ",
         static_cast<int>(last));
  }
  return static_cast<Enum>(value);
}

PadMode Call::pad_mode(const char* name, csl_pad_mode mode) const {
  return choice(name, mode, PadMode::wrap);
}

PoolWindow Call::window(const char* name, const csl_pool_window* window) const {
  const auto pair = [](const std::int64_t* values) {
    return PoolWindow::Pair{values[0], values[1]};
  };
  const csl_pool_window& given = required(name, window);
  return {pair(given.size),      pair(given.stride),   pair(given.pad_before),
          pair(given.pad_after), pair(given.dilation), given.ceil_mode};
}

ResizeOptions Call::resize(const csl_resize_options* options) const {
  if (options == nullptr) {
    return {};
  }
  return {choice("coordinates", options->coordinates, ResizeCoordinates::asymmetric),
          choice("rounding", options->rounding, NearestRounding::ceil),
          {options->scales[0], options->scales[1]}};
}

const Chain& Call::chain(const char* name, const csl_chain* chain) const {
  for (const DLDevice device : required(name, chain).devices) {
    require_reachable("a tensor of the chain", device);
  }
  return chain->steps;
}

ChainOperand Call::operand(const char* name, const csl_value& value) const {
  if (value.kind != CSL_CHAIN) {
    return this->value(name, value);
  }
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return chain(name, reinterpret_cast<const csl_chain*>(value.integer));
}

}  // namespace csl::c
