#include "every_op.hpp"

#include <string>

#include "oracle/catalog.hpp"

namespace bench {
namespace {

using csl::DType;
using csl::detail::text;
using oracle::Formula;

constexpr std::int64_t kTraffic = 250'000'000;

template <class... T>
std::vector<DType> dtypes(csl::TypeList<T...> /*types*/) {
  return {csl::dtype_of<T>...};
}

/// Inputs inside the op's domain, since a slow path for NaN is not what users meet.
const char* range_for(Formula formula, DType dtype) {
  switch (formula) {  // clang-format off
    case Formula::sqrt: case Formula::rsqrt: case Formula::log: case Formula::power: case Formula::acosh: return " from=1 to=100";
    case Formula::asin: case Formula::acos: case Formula::atanh: return " from=-1 to=1";
    case Formula::pow: case Formula::shift_left: case Formula::shift_right: return " from=0 to=7";
    default: return dtype >= DType::i8 && dtype != DType::u8 ? " from=-100 to=100" : "";
  }  // clang-format on
}

class CaseList {
 public:
  std::vector<Case> cases;

  void add(const oracle::Op& op, DType dtype) {
    const DType in = op.formula == Formula::where ? DType::boolean : dtype;
    const DType out = op.gives_bool() ? DType::boolean : dtype;
    const char* const range = range_for(op.formula, dtype);
    add(op.name, to_string(dtype), in, out, op.inputs, range);
    if (op.inputs == 2 && op.formula != Formula::prelu && op.formula != Formula::axpby) {
      add(op.name, text(dtype, "_number"), in, out, 1,
          text(range, " number=", dtype == DType::boolean ? 1 : 3));
    }
  }

  void add(const char* op, const std::string& variant, DType in, DType out, int inputs,
           const std::string& options) {
    const std::int64_t count = kTraffic / (inputs * size_of(in) + size_of(out));
    const std::string name = text(op, ".", variant);
    cases.push_back(
        parse_case(text(name, " ", op, " ", in, ">", out, " ", count, "*", inputs, options), name));
  }
};

}  // namespace

std::vector<Case> every_op_cases() {
  CaseList list;
  for (const DType dtype : dtypes(csl::AllTypes{})) {
    for (const oracle::Op& op : oracle::catalog()) {
      if (op.formula != Formula::identity) {
        list.add(op, dtype);
      }
    }
    for (const DType to : dtypes(csl::AllTypes{})) {
      for (const char* op : {"convert", "quantize", "dequantize"}) {
        list.add(op, text(dtype, "_", to), dtype, to, 1, range_for(Formula::identity, dtype));
      }
    }
  }
  return list.cases;
}

}  // namespace bench
