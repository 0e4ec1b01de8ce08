#pragma once

#include <cstdint>

namespace csl {

/// What lies beyond the ends of `a b c`, with ONNX's names.
enum class PadMode : std::uint8_t {
  constant = 0,  ///< v v | a b c | v v
  edge = 1,      ///< a a | a b c | c c
  reflect = 2,   ///< c b | a b c | b a
  wrap = 3,      ///< b c | a b c | a b
};

}  // namespace csl
