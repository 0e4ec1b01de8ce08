#pragma once

#include <cstdint>
#include <type_traits>

#include "csl/values/dtype.hpp"

namespace csl {

/// A number passed by value. Integers are kept apart, since a double cannot hold every int64.
class Scalar {
 public:
  Scalar() = default;

  template <class T, std::enable_if_t<std::is_constructible_v<double, T>, int> = 0>
  Scalar(T value) : real_(static_cast<double>(value)), is_integer_(std::is_integral_v<T>) {
    if constexpr (std::is_integral_v<T>) {
      integer_ = static_cast<std::int64_t>(+value);
      is_integer_ = std::is_signed_v<T> || integer_ >= 0;
    }
  }

  /// Returns `use(value)`, where the value is an int64 or a double.
  template <class Use>
  [[nodiscard]] auto visit(const Use& use) const {
    return is_integer_ ? use(integer_) : use(real_);
  }

  [[gnu::cold]] friend std::string to_string(const Scalar& number) {
    return number.visit([](auto value) { return detail::text(value); });
  }

 private:
  double real_ = 0;
  std::int64_t integer_ = 0;
  bool is_integer_ = true;
};

}  // namespace csl
