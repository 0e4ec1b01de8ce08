#include "random_cases.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <ranges>
#include <string>

namespace bench {
namespace {

using csl::DType;
using csl::detail::text;
using Shape = std::vector<std::int64_t>;

std::string join(const Shape& values, const char* separator) {
  std::string joined;
  for (const std::int64_t value : values) {
    joined += text(joined.empty() ? "" : separator, value);
  }
  return joined;
}

class Generator {
 public:
  explicit Generator(std::uint64_t seed) : engine_(seed) {}

  /// A case line, whose family is the kind of case.
  std::string line(int number) {
    using Draw = std::string (Generator::*)();
    const auto [family, draw] =
        pick<std::pair<const char*, Draw>>({{"permute", &Generator::permute},
                                            {"permute", &Generator::permute},
                                            {"permute", &Generator::permute},
                                            {"binary", &Generator::binary},
                                            {"binary", &Generator::binary},
                                            {"unary", &Generator::unary},
                                            {"convert", &Generator::convert},
                                            {"concat", &Generator::concat},
                                            {"split", &Generator::split},
                                            {"pad", &Generator::pad},
                                            {"softmax", &Generator::softmax},
                                            {"norm", &Generator::norm},
                                            {"reduce", &Generator::reduce},
                                            {"window", &Generator::window}});
    const std::string body = (this->*draw)();
    return text(family, ".", number, " ", body, one_in(4) ? text(" out=", between(1, 31)) : "");
  }

  /// The same for a chain. Half of them have a row step.
  std::string chain_line(int number) {
    const bool has_row_step = one_in(2);
    const std::string row_step =
        has_row_step ? pick({"rms_norm", "layer_norm", "softmax", "reduce_mean"}) : "";
    const DType type = pick({DType::f16, DType::bf16, DType::f32});
    const Shape extents = shape(2, 3L * size_of(type));
    std::string inputs = input(extents, false, one_in(6));
    std::string steps;
    const auto add_steps = [&](std::int64_t count) {
      for (; count > 0; --count) {
        const bool is_binary = !one_in(3);
        steps += is_binary ? pick({",add", ",add", ",sub", ",mul", ",mul", ",max"})
                           : pick({",relu", ",sigmoid", ",tanh", ",silu", ",gelu", ",hardswish"});
        inputs += is_binary ? ";" + input(broadcast_shape(extents), false, false) : "";
      }
    };
    add_steps(between(1, 2));
    steps += has_row_step ? "," + row_step : "";
    add_steps(row_step == "reduce_mean" ? 0 : between(1, 2));
    const std::size_t axis =
        row_step.ends_with("norm") || one_in(2) ? extents.size() - 1 : index_below(extents.size());
    return text(has_row_step ? "row_chain." : "chain.", number, " chain ", type, " ", inputs,
                " steps=", steps.substr(1), " axis=", axis);
  }

 private:
  // Not <random>'s distributions, which differ between standard libraries.
  std::int64_t between(std::int64_t lo, std::int64_t hi) {
    return lo + static_cast<std::int64_t>(engine_() % static_cast<std::uint64_t>(hi - lo + 1));
  }
  std::size_t index_below(std::size_t count) { return engine_() % count; }
  bool one_in(int n) { return between(1, n) == 1; }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[index_below(choices.size())];
  }

  DType any_type() {
    return pick({DType::u8, DType::f16, DType::f16, DType::f32, DType::f32, DType::i64});
  }
  DType float_type() { return pick({DType::f16, DType::bf16, DType::f32, DType::f32, DType::f64}); }

  /// An extent of about `size`: as it comes, odd, a multiple of 8 or a power of two.
  std::int64_t extent_near(double size) {
    const auto whole = std::max<std::int64_t>(1, std::llround(size));
    return pick<std::int64_t>({whole, whole | 1, whole < 8 ? whole : whole / 8 * 8,
                               std::int64_t{1} << std::lround(std::log2(whole))});
  }

  /// A shape of 100 to 300 MB at `bytes` an element. A quarter of the axes are 1 to 31 long.
  Shape shape(std::int64_t least_rank, std::int64_t bytes) {
    Shape extents(between(least_rank, one_in(3) ? 8 : 5));
    double left = static_cast<double>(between(140, 210) << 20) / static_cast<double>(bytes);
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
      const auto remaining = static_cast<double>(extents.size() - axis);
      const double share =
          remaining == 1 ? 1 : static_cast<double>(between(50, 150)) / 100 / remaining;
      extents[axis] = remaining > 1 && one_in(4) && left > 1000
                          ? between(1, 31)
                          : extent_near(std::pow(left, share));
      left /= static_cast<double>(extents[axis]);
    }
    shuffle(extents);
    return extents;
  }

  void shuffle(Shape& values) {
    for (std::size_t i = values.size(); i > 1; --i) {
      std::swap(values[i - 1], values[index_below(i)]);
    }
  }

  Shape order(std::size_t rank, bool shuffled) {
    Shape axes(rank);
    std::ranges::iota(axes, 0);
    while (shuffled && rank > 1 && std::ranges::is_sorted(axes)) {
      shuffle(axes);
    }
    return axes;
  }

  /// Strides that store the axes in `axes` order, with up to an eighth of a gap after one of them.
  Shape strides(const Shape& extents, const Shape& axes, bool pitched) {
    Shape result(extents.size());
    std::int64_t stride = 1;
    for (const std::int64_t axis : std::views::reverse(axes)) {
      result[axis] = stride;
      stride *= extents[axis];
      if (pitched && stride >= 32) {
        stride += between(1, std::min<std::int64_t>(stride / 8, 64));
        pitched = false;
      }
    }
    return result;
  }

  std::string input(const Shape& extents, bool transposed, bool pitched) {
    const Shape axes = order(extents.size(), transposed);
    const std::string layout = "@" + join(strides(extents, axes, pitched), ",");
    return text(join(extents, "x"), transposed || pitched ? layout : "",
                one_in(4) ? text("+", between(1, 31)) : "");
  }

  std::string any_input(const Shape& extents) {
    const bool transposed = one_in(3);
    return input(extents, transposed, one_in(4));
  }

  /// A shape that broadcasts to `extents`, and is that very shape a third of the time.
  Shape broadcast_shape(Shape extents) {
    const bool broadcasts = !one_in(3);
    for (std::int64_t& extent : extents) {
      extent = broadcasts && one_in(2) ? 1 : extent;
    }
    return extents;
  }

  std::string maybe_pitched_output(const Shape& extents) {
    return one_in(8)
               ? " out_strides=" + join(strides(extents, order(extents.size(), false), true), ",")
               : "";
  }

  std::string permute() {
    const DType type = any_type();
    const Shape extents = shape(2, 2L * size_of(type));
    const Shape axes = order(extents.size(), true);
    Shape permuted;
    for (const std::int64_t axis : axes) {
      permuted.push_back(extents[axis]);
    }
    const std::string x = input(extents, false, one_in(8));
    return text("permute ", type, " ", x, " perm=", join(axes, ","),
                maybe_pitched_output(permuted));
  }

  std::string binary() {
    const DType type = float_type();
    const bool broadcasts = !one_in(3);
    const Shape extents = shape(1, (broadcasts ? 2L : 3L) * size_of(type));
    Shape other = extents;
    for (std::int64_t& extent : other) {
      extent = broadcasts && one_in(2) ? 1 : extent;
    }
    const char* const op = pick({"add", "sub", "mul", "div", "max", "min", "prelu"});
    const std::string a = input(extents, false, one_in(6));
    const std::string b = any_input(other);
    return text(op, " ", type, " ", a, ";", b, maybe_pitched_output(extents));
  }

  std::string unary() {
    const DType type = float_type();
    const Shape extents = shape(1, 2L * size_of(type));
    const char* const op = pick({"relu", "leaky_relu", "clip", "abs", "sigmoid", "tanh"});
    const std::string x = any_input(extents);
    return text(op, " ", type, " ", x, maybe_pitched_output(extents));
  }

  std::string convert() {
    const DType from = float_type();
    DType to = from;
    while (to == from) {
      to = float_type();
    }
    return text("convert ", from, ">", to, " ", any_input(shape(1, size_of(from) + size_of(to))));
  }

  /// Cuts an extent into a few parts, or now and then into many.
  Shape cut(std::int64_t extent) {
    const std::int64_t count = std::min(extent, one_in(6) ? between(7, 300) : between(2, 6));
    const std::int64_t unit = extent >= 8 * count && one_in(2) ? 8 : 1;
    Shape sizes(count);
    std::int64_t left = extent;
    for (std::int64_t i = count - 1; i > 0; --i) {
      sizes[i] = unit * between(1, std::min(2 * left / (i + 1) / unit - 1, left / unit - i));
      left -= sizes[i];
    }
    sizes[0] = left;
    return sizes;
  }

  std::string concat() {
    const DType type = any_type();
    Shape extents = shape(1, 2L * size_of(type));
    const std::size_t axis = index_below(extents.size());
    std::string inputs;
    for (const std::int64_t size : cut(extents[axis])) {
      extents[axis] = size;
      inputs += text(inputs.empty() ? "" : ";", input(extents, false, one_in(10)));
    }
    return text("concat ", type, " ", inputs, " axis=", axis);
  }

  std::string split() {
    const DType type = any_type();
    const Shape extents = shape(1, 2L * size_of(type));
    const std::size_t axis = index_below(extents.size());
    const std::string x = input(extents, false, false);
    return text("split ", type, " ", x, " axis=", axis, " sizes=", join(cut(extents[axis]), ","));
  }

  std::string pad() {
    const DType type = any_type();
    const Shape extents = shape(2, 2L * size_of(type));
    Shape before(extents.size());
    Shape after(extents.size());
    for (int padded = 0; padded < 2; ++padded) {
      const std::size_t axis = index_below(extents.size());
      before[axis] = between(0, std::min<std::int64_t>(extents[axis] / 4, 4));
      after[axis] = between(1, std::clamp<std::int64_t>(extents[axis] / 4, 1, 4));
    }
    const char* const mode = pick({"constant", "edge", "reflect", "wrap"});
    return text("pad ", type, " ", input(extents, false, false), " before=", join(before, ","),
                " after=", join(after, ","), " mode=", mode);
  }

  std::string softmax() {
    const DType type = float_type();
    const Shape extents = shape(2, 2L * size_of(type));
    const char* const op = pick({"softmax", "softmax", "log_softmax", "l2_normalize"});
    const std::size_t axis = one_in(2) ? extents.size() - 1 : index_below(extents.size());
    return text(op, " ", type, " ", input(extents, false, one_in(6)), " axis=", axis, " scratch=1");
  }

  std::string norm() {
    const DType type = float_type();
    const Shape extents = shape(2, 2L * size_of(type));
    const std::string x = input(extents, false, one_in(6));
    if (one_in(3)) {
      const std::int64_t groups = one_in(3) ? extents[1] : std::gcd(extents[1], 32);
      return text("group_norm ", type, " ", x, ";", extents[1], "*2 groups=", groups, " scratch=1",
                  one_in(2) ? " layout=nhwc" : "");
    }
    const bool centres = one_in(2);
    return text(centres ? "layer_norm " : "rms_norm ", type, " ", x, ";", extents.back(),
                centres ? "*2" : "", " scratch=1");
  }

  std::string reduce() {
    const DType type = float_type();
    const Shape extents = shape(2, size_of(type));
    Shape axes = order(extents.size(), true);
    shuffle(axes);
    axes.resize(one_in(2) ? 1 : between(1, static_cast<std::int64_t>(axes.size())));
    const std::string op = pick({"reduce_sum", "reduce_mean", "reduce_max", "argmax"});
    return text(op, " ", type, op == "argmax" ? ">i64 " : " ", any_input(extents),
                " axes=", join(axes, ","), " scratch=1");
  }

  std::string window() {
    const DType type = float_type();
    const std::string op =
        pick({"max_pool", "avg_pool", "resize_nearest", "resize_bilinear", "lrn"});
    Shape extents{1, extent_near(static_cast<double>(between(16, 512))), between(7, 130),
                  between(7, 130)};
    const std::int64_t size = op == "lrn" ? pick({3, 5}) : pick({2, 3, 3, 5});
    std::string options = text(" size=", size);
    std::int64_t traffic = 2;
    if (op[0] == 'r') {
      const std::int64_t percent = pick<std::int64_t>({200, between(50, 300)});
      options = text(" size=", extents[2] * percent / 100, ",", extents[3] * percent / 100);
      traffic = 1 + percent * percent / 10000;
    } else if (op != "lrn") {
      options += text(" stride=", between(1, 2), " pad=", between(0, size / 2));
    }
    extents[0] += (200 << 20) / (csl::Layout(extents).size() * traffic * size_of(type));
    return text(op, " ", type, " ", join(extents, "x"), options, one_in(2) ? " layout=nhwc" : "");
  }

  std::mt19937_64 engine_;
};

}  // namespace

std::vector<Case> random_cases(int count, std::uint64_t seed) {
  Generator generator(seed);
  std::vector<Case> cases;
  for (int number = 1; number <= count + count / 5; ++number) {
    const std::string line =
        number <= count ? generator.line(number) : generator.chain_line(number);
    cases.push_back(parse_case(line, text("random case ", number)));
  }
  return cases;
}

}  // namespace bench
