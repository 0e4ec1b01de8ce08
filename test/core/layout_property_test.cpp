// Random layouts against naive references. Catch2's --rng-seed picks the layouts.

#include <algorithm>
#include <catch2/catch_get_random_seed.hpp>
#include <set>

#include "support/random_layouts.hpp"

namespace test {
namespace {

using csl::Kernel;

/// The index that NumPy's pad reads, or -1 for the constant.
std::int64_t padded_index(csl::PadMode mode, std::int64_t index, std::int64_t extent) {
  while (index < 0 || index >= extent) {
    if (mode == csl::PadMode::constant) {
      return -1;
    }
    if (mode == csl::PadMode::edge || extent == 1) {
      index = std::clamp<std::int64_t>(index, 0, extent - 1);
    } else if (mode == csl::PadMode::wrap) {
      index += index < 0 ? extent : -extent;
    } else {
      index = index < 0 ? -index : 2 * (extent - 1) - index;
    }
  }
  return index;
}

/// Each method draws and checks one case of an op.
class Trials {
 public:
  explicit Trials(Runner run) : run_(std::move(run)), random_(Catch::getSeed()) {}

  /// Runs the cases, and returns whether they reached all the `wanted` kernels. With some seeds a
  /// rarely chosen kernel is missed, so further cases are then drawn until it is reached.
  bool reach(void (Trials::*trial)(), const std::set<Kernel>& wanted) {
    constexpr int kUsualCases = 366;
    constexpr int kMostCases = 10 * kUsualCases;
    constexpr int kLargeCases = 6;  // Tiles and walks reach their full size only in these.
    const auto has_all = [&] { return std::ranges::includes(reached_, wanted); };
    for (int number = 0; number < (has_all() ? kUsualCases : kMostCases); ++number) {
      const bool is_large = number < kUsualCases && number >= kUsualCases - kLargeCases;
      shape_ = random_.shape(is_large ? 5000000 : 1L << random_.between(0, 17));
      const Device& device = device_for_trial(number);
      run_ = run_.as(number % 7 == 0 ? device.limits : with_few_threads(device.limits));
      CAPTURE(number, device.name, shape_);
      (this->*trial)();
    }
    return has_all();
  }

  /// Like reach(), but no other kernel may have been reached.
  bool reach_only(void (Trials::*trial)(), const std::set<Kernel>& wanted) {
    return reach(trial, wanted) && reached_ == wanted;
  }

  void copy() {
    const DType dtype = any_size();
    const Specimen x = input(dtype, shape_);
    const Specimen out(run_, dtype, random_.placement(shape_));
    CAPTURE(dtype, describe(x), describe(out));
    call([&](csl::Executor e) { csl::copy(e, out, x); });
    require_equal(out.elements(), x.elements());
  }

  void fill() {
    const DType dtype = any_size();
    const Specimen out(run_, dtype, random_.placement(shape_));
    CAPTURE(dtype, describe(out));
    call([&](csl::Executor e) { csl::fill(e, out, 7); });
    const std::uint64_t seven = dtype == DType::u8 ? 7 : encode(dtype, 7);
    require_equal(out.elements(), Elements(out.span().size(), seven));
  }

  void convert() {
    const DType to = any_float();
    const Specimen x = numbers(any_float(), true);
    const Specimen out(run_, to, random_.placement(shape_));
    CAPTURE(x.span().dtype(), to, describe(x), describe(out));
    call([&](csl::Executor e) { csl::convert(e, out, x); });
    Elements expected;
    for (const double value : x.values()) {
      expected.push_back(encode(to, value));
    }
    require_equal(out.elements(), expected);
  }

  void subtract() {
    const DType dtype = any_float();
    const bool in_place = random_.one_in(3);
    const Specimen a = numbers(dtype, !in_place);
    const Specimen b = numbers(dtype, true);
    const Specimen fresh(run_, dtype, random_.placement(shape_));
    const Specimen& out = in_place ? a : fresh;
    CAPTURE(dtype, in_place, describe(a), describe(b), describe(out));
    const std::vector<double> minuends = a.values();
    const std::vector<double> subtrahends = b.values();
    call([&](csl::Executor e) { csl::sub(e, out, a, b); });
    Elements expected(minuends.size());
    for (std::size_t i = 0; i < expected.size(); ++i) {
      expected[i] = encode(dtype, minuends[i] - subtrahends[i]);
    }
    require_equal(out.elements(), expected);
  }

  /// Inputs of any number, dtypes and layouts, whose differences are exact in any float.
  void chain() {
    constexpr DType kSigned[] = {DType::f16, DType::bf16, DType::f32, DType::i8,
                                 DType::i32, DType::f64,  DType::i64};
    const std::int64_t choices = random_.pick({2, 5, 7});
    const auto any_type = [&] { return kSigned[random_.between(0, choices - 1)]; };
    std::vector<Specimen> inputs;
    std::vector<double> differences(csl::Layout(shape_).size());
    for (std::int64_t count = random_.between(1, differences.size() > 1000000 ? 2 : 5); count > 0;
         --count) {
      const DType dtype = any_type();
      const Placement placement = random_.placement(shape_, true);
      Elements elements(differences.size());
      std::ranges::generate(elements,
                            [&] { return converted(dtype, DType::i64, random_.between(-25, 25)); });
      elements = inputs.emplace_back(run_, dtype, placement, elements).elements();
      for (std::size_t i = 0; i < elements.size(); ++i) {
        differences[i] = static_cast<double>(value_of(dtype, elements[i])) - differences[i];
      }
    }
    csl::Chain chain(inputs[0]);
    std::for_each(inputs.begin() + 1, inputs.end(),
                  [&](const Specimen& x) { chain.subtract_from(x); });
    const DType to = random_.one_in(5) ? DType::i8 : any_type();
    const Specimen out(run_, to, random_.placement(shape_));
    CAPTURE(inputs.size(), to, describe(out));
    call([&](csl::Executor e) { csl::evaluate(e, out, chain); });
    Elements expected(differences.size());
    std::ranges::transform(differences, expected.begin(), [&](double value) {
      return converted(to, DType::i64, static_cast<std::int64_t>(value));
    });
    require_equal(out.elements(), expected);
  }

  /// Its scales are the widest pack, of 32 bytes.
  void dequantize() {
    const Specimen x = input(DType::u8, shape_);
    const auto axis =
        static_cast<int>(random_.between(0, static_cast<std::int64_t>(shape_.size()) - 1));
    const Placement placement = random_.placement({shape_[axis]});
    const std::vector<double> scales = random_.integers({shape_[axis]});
    const Specimen scale = Specimen::of(run_, DType::f32, placement, scales);
    const Specimen out(run_, DType::f16, random_.placement(shape_));
    CAPTURE(axis, describe(x), describe(scale), describe(out));
    call([&](csl::Executor e) { csl::dequantize(e, out, x, scale, axis); });
    const Elements elements = x.elements();
    Elements expected;
    for_each_index(shape_, [&](const Shape& index) {
      expected.push_back(
          encode(DType::f16, static_cast<double>(elements[expected.size()]) * scales[index[axis]]));
    });
    require_equal(out.elements(), expected);
  }

  /// For each index of one axis, on images whose channels may be interleaved.
  void scale_and_shift() {
    shape_.back() = random_.one_in(2) ? (shape_.back() + 63) / 64 * 64 : shape_.back();
    shape_.insert(shape_.begin(), 3);
    while (csl::Layout(shape_).size() > 1000000) {
      *std::ranges::max_element(shape_) /= 2;
    }
    Shape strides(shape_.size(), 1);
    for (std::int64_t axis = shape_.size() - 1, stride = 3; axis > 0; stride *= shape_[axis--]) {
      strides[axis] = stride;
    }
    const Placement placement =
        random_.pick({Placement{shape_}, Placement{shape_, strides}, random_.placement(shape_)});
    const Specimen x = Specimen::of(run_, random_.pick({DType::i8, DType::f16, DType::f32}),
                                    placement, random_.integers(shape_));
    const auto axis = random_.pick<std::size_t>({0, shape_.size() - 1});
    Shape along(shape_.size(), 1);
    along[axis] = shape_[axis];
    const Specimen scale = Specimen::of(run_, any_float(), {along}, random_.integers(along));
    const Specimen shift = Specimen::of(run_, DType::f16, {along}, random_.integers(along));
    const Specimen out(run_, any_float(), {shape_});
    CAPTURE(shape_, axis, x.span().dtype(), describe(x));
    call([&](csl::Executor e) { csl::evaluate(e, out, csl::Chain(x).mul(scale).add(shift)); });
    const std::vector<double> values[] = {x.values(), scale.values(), shift.values()};
    Elements expected;
    for_each_index(shape_, [&](const Shape& index) {
      const double product = values[0][expected.size()] * values[1][index[axis]];
      expected.push_back(encode(out.span().dtype(), product + values[2][index[axis]]));
    });
    require_equal(out.elements(), expected);
  }

  void concat() { join(false); }
  void split() { join(true); }

  void pad() {
    const DType dtype = any_size();
    const auto mode = static_cast<csl::PadMode>(random_.between(0, 3));
    Shape inner = shape_;
    Shape before(shape_.size());
    Shape after(shape_.size());
    for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
      const std::int64_t unit = random_.pick<std::int64_t>({0, 1, 1, 8});
      before[axis] = std::min(unit * random_.between(0, 4), inner[axis] - 1);
      after[axis] = std::min(unit * random_.between(0, 4), inner[axis] - 1 - before[axis]);
      inner[axis] -= before[axis] + after[axis];
    }
    const Specimen x = input(dtype, inner);
    const Specimen out(run_, dtype, random_.placement(shape_));
    CAPTURE(dtype, mode, before, after, describe(x), describe(out));
    call([&](csl::Executor e) { csl::pad(e, out, x, before, after, mode, 7); });
    const Elements source = x.elements();
    const std::uint64_t seven = dtype == DType::u8 ? 7 : encode(dtype, 7);
    Elements expected;
    Shape from = inner;
    for_each_index(shape_, [&](const Shape& index) {
      for (std::size_t axis = 0; axis < index.size(); ++axis) {
        from[axis] = padded_index(mode, index[axis] - before[axis], inner[axis]);
      }
      const bool outside = std::count(from.begin(), from.end(), -1) > 0;
      expected.push_back(outside ? seven : source[row_major(inner, from)]);
    });
    require_equal(out.elements(), expected);
  }

 private:
  static std::string describe(const Specimen& tensor) {
    const auto address = reinterpret_cast<std::uintptr_t>(tensor.span().data());
    return csl::detail::text(tensor.span().strides(), " at ", address % 256);
  }

  DType any_size() { return random_.pick({DType::u8, DType::f16, DType::f32, DType::f64}); }
  DType any_float() { return random_.pick({DType::f16, DType::bf16, DType::f32, DType::f64}); }

  Specimen input(DType dtype, const Shape& shape) {
    const Placement placement = random_.placement(shape, true);
    return {run_, dtype, placement, random_.bits(dtype, shape)};
  }

  Specimen numbers(DType dtype, bool may_broadcast) {
    const Placement placement = random_.placement(shape_, may_broadcast);
    return Specimen::of(run_, dtype, placement, random_.integers(shape_));
  }

  void call(const std::function<void(csl::Executor)>& op) {
    const csl::DryRun plan = run_.plan(op);
    UNSCOPED_INFO(to_string(plan));
    for (const csl::Launch& launch : plan.launches) {
      reached_.insert(launch.kernel);
    }
    run_(op);
  }

  void join(bool splits) {
    const DType dtype = any_size();
    const auto last = static_cast<std::int64_t>(shape_.size()) - 1;
    const std::int64_t axis = random_.one_in(3) ? last : random_.between(0, last);
    const std::int64_t unit = random_.pick<std::int64_t>({1, 1, 4, 16});
    const std::int64_t widest = shape_[axis] / unit / random_.pick({1, 2, 5, 300}) + 1;
    const bool all_contiguous = random_.one_in(2);
    const auto make = [&](const Shape& shape, bool is_input) {
      const Placement placement =
          all_contiguous ? Placement{shape} : random_.placement(shape, is_input);
      return is_input ? Specimen(run_, dtype, placement, random_.bits(dtype, shape))
                      : Specimen(run_, dtype, placement);
    };
    const Specimen whole = make(shape_, splits);
    std::vector<Specimen> parts;
    Shape widths;
    for (std::int64_t left = shape_[axis]; left > 0; left -= widths.back()) {
      Shape shape = shape_;
      shape[axis] = widths.emplace_back(std::min(left, unit * random_.between(0, widest)));
      parts.push_back(make(shape, !splits));
    }
    CAPTURE(dtype, axis, widths, all_contiguous, describe(whole));
    call([&](csl::Executor e) {
      splits ? csl::split(e, parts, whole, static_cast<int>(axis))
             : csl::concat(e, whole, parts, static_cast<int>(axis));
    });

    const std::int64_t inner = csl::Layout(Shape(shape_.begin() + axis + 1, shape_.end())).size();
    const std::int64_t outer = whole.span().size() / inner / shape_[axis];
    std::vector<Elements> contents(parts.size());
    std::ranges::transform(parts, contents.begin(), std::mem_fn(&Specimen::elements));
    Elements joined;
    for (std::int64_t row = 0; row < outer; ++row) {
      for (std::size_t p = 0; p < parts.size(); ++p) {
        const auto first = contents[p].begin() + row * widths[p] * inner;
        joined.insert(joined.end(), first, first + widths[p] * inner);
      }
    }
    require_equal(whole.elements(), joined);
  }

  Runner run_;
  RandomLayouts random_;
  Shape shape_;
  std::set<Kernel> reached_;
};

const std::set<Kernel>& elementwise_kernels() {
  static const std::set kKernels{Kernel::flat, Kernel::strided, Kernel::tiled, Kernel::scalar,
                                 Kernel::tiny};
  return kKernels;
}

std::set<Kernel> kernels_of_several_inputs() {
  std::set<Kernel> kernels = elementwise_kernels();
  kernels.insert(Kernel::paired);
  return kernels;
}

}  // namespace

TEST_EVERYWHERE("copy on random layouts", "[layouts]") {
  CHECK(Trials(run).reach_only(&Trials::copy, elementwise_kernels()));
}

TEST_EVERYWHERE("convert on random layouts", "[layouts]") {
  CHECK(Trials(run).reach_only(&Trials::convert, elementwise_kernels()));
}

TEST_EVERYWHERE("a binary op on random layouts, in place too", "[layouts]") {
  CHECK(Trials(run).reach_only(&Trials::subtract, kernels_of_several_inputs()));
}

TEST_EVERYWHERE("a chain on random layouts and dtypes", "[layouts]") {
  CHECK(Trials(run).reach(&Trials::chain, {Kernel::paired, Kernel::strided, Kernel::tiled,
                                           Kernel::scalar, Kernel::tiny}));
}

TEST_EVERYWHERE("a scale and a shift on random layouts", "[layouts]") {
  CHECK(Trials(run).reach(&Trials::scale_and_shift, {Kernel::channels, Kernel::paired}));
}

TEST_EVERYWHERE("dequantize on random layouts", "[layouts]") {
  CHECK(Trials(run).reach_only(&Trials::dequantize, kernels_of_several_inputs()));
}

TEST_EVERYWHERE("fill on random layouts", "[layouts]") {
  CHECK(Trials(run).reach_only(&Trials::fill, {Kernel::flat, Kernel::strided, Kernel::scalar}));
}

TEST_EVERYWHERE("concat on random layouts", "[layouts]") {
  CHECK(Trials(run).reach(&Trials::concat, {Kernel::concat, Kernel::slab, Kernel::runs}));
}

TEST_EVERYWHERE("split on random layouts", "[layouts]") {
  CHECK(Trials(run).reach(&Trials::split, {Kernel::split, Kernel::slab, Kernel::runs}));
}

TEST_EVERYWHERE("pad on random layouts", "[layouts]") {
  CHECK(Trials(run).reach(&Trials::pad, {Kernel::pad, Kernel::runs}));
}

}  // namespace test
