#pragma once

#include <charconv>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <type_traits>

namespace csl {

/// Why a call failed. The values never change.
enum class ErrorCode : std::uint8_t {
  invalid_argument = 1,  ///< A bad axis, permutation, pointer or parameter.
  shape_mismatch = 2,
  dtype_mismatch = 3,
  unsupported = 4,  ///< The op, or this build, has no kernel for the request.
  overlap = 5,      ///< An output shares memory with an input, another output or itself.
  out_of_memory = 6,
  cuda = 7,  ///< The CUDA runtime reported a failure.
};

/// What every csl function throws.
class Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}

  [[nodiscard]] ErrorCode code() const noexcept { return code_; }

 private:
  ErrorCode code_;
};

namespace detail {

template <class T>
[[gnu::cold, gnu::noinline]] void append_text(std::string& text, const T& piece) {
  if constexpr (std::is_convertible_v<const T&, std::string>) {
    text += piece;
  } else if constexpr (std::is_floating_point_v<T>) {
    char digits[32];  // to_chars writes the fewest that read back as the same number.
    text.append(digits, std::to_chars(digits, digits + sizeof(digits), piece).ptr);
  } else {
    using std::to_string;
    text += to_string(piece);
  }
}

/// Joins strings, numbers and anything that has a `to_string`.
template <class... Pieces>
[[gnu::cold, gnu::noinline]] std::string text(const Pieces&... pieces) {
  std::string joined;
  (append_text(joined, pieces), ...);
  return joined;
}

/// Throws an Error that reads "csl::<where>: <pieces>".
template <class... Pieces>
[[noreturn, gnu::cold, gnu::noinline]] void fail(ErrorCode code, const char* where,
                                                 const Pieces&... pieces) {
  throw Error(code, text("csl::", where, ": ", pieces...));
}

}  // namespace detail
}  // namespace csl
