#pragma once

// Case files. Their format is at the top of cases.txt.

#include <charconv>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "csl/values/tensor_span.hpp"

namespace bench {

template <class Number>
Number parse_number(const std::string& text) {
  Number value{};
  const char* const end = text.data() + text.size();
  const auto [stop, status] = std::from_chars(text.data(), end, value);
  if (status != std::errc{} || stop != end) {
    throw std::runtime_error("'" + text + "' is not a valid number here");
  }
  return value;
}

struct TensorSpec {
  csl::Layout layout;
  std::int64_t offset = 0;  ///< Of its lowest element from a 256-byte boundary, in elements.
  csl::DType dtype{};
};

struct Case {
  std::string line;
  std::string origin;  ///< "file:line", for errors.
  std::string name;
  std::string op;
  csl::DType input_type{};
  csl::DType output_type{};
  std::vector<TensorSpec> inputs;
  std::map<std::string, std::string> options;

  [[nodiscard]] std::string family() const { return name.substr(0, name.find('.')); }

  /// Options. One that is absent and has no fallback is an error.
  [[nodiscard]] const std::string& word(const std::string& key) const;
  [[nodiscard]] double number(const std::string& key, std::optional<double> fallback = {}) const;
  [[nodiscard]] int integer(const std::string& key, std::optional<int> fallback = {}) const;
  [[nodiscard]] csl::DType dtype(const std::string& key, csl::DType fallback) const;
  [[nodiscard]] std::vector<std::int64_t> integers(const std::string& key) const;
};

/// Throws std::runtime_error, with `origin` in front, if the line is malformed.
Case parse_case(const std::string& line, const std::string& origin);

std::vector<Case> read_cases(const std::string& path);

}  // namespace bench
