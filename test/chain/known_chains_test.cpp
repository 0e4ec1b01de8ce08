// Each chain of src/kernels/chain/known_rows.cu is reached, and gives the interpreter's bits.

#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <deque>
#include <utility>

#include "support/errors.hpp"
#include "support/expect.hpp"

namespace test {
namespace {

using csl::AnySpan;
using csl::Chain;
using std::int64_t;

/// Makes the tensors of one call. The same requests give the same values each time.
class Tensors {
 public:
  /// The chain starts from a tensor of `shape`, `offset` elements past an aligned address.
  Tensors(const Runner& run, DType dtype, Shape shape, int64_t offset)
      : run_(run), dtype_(dtype), shape_(std::move(shape)), offset_(offset) {}

  [[nodiscard]] const Shape& shape() const { return shape_; }

  AnySpan x() { return random({shape_, {}, offset_}, dtype_); }
  AnySpan input() { return input(shape_); }
  AnySpan input(const Shape& shape) { return random({shape}, dtype_); }
  AnySpan weight() { return input({shape_[2]}); }
  AnySpan floats(const Shape& shape) { return random({shape}, DType::f32); }

  /// Has the values below `limit`, over and over.
  AnySpan counting(DType dtype, int64_t count, int64_t limit) {
    Elements elements(count);
    std::ranges::generate(elements, [&, i = int64_t{1}] mutable { return i++ % limit; });
    return inputs_.emplace_back(run_, dtype, Placement{{count}}, elements);
  }

  AnySpan output() { return output(shape_, dtype_); }
  AnySpan reduced() { return output({shape_[0], shape_[2]}, dtype_); }
  AnySpan output(const Shape& shape, DType dtype) {
    return outputs_.emplace_back(run_, dtype, Placement{shape});
  }

  /// The elements of all outputs.
  [[nodiscard]] Elements results() const {
    Elements all;
    for (const Specimen& output : outputs_) {
      all.append_range(output.elements());
    }
    return all;
  }

 private:
  AnySpan random(const Placement& placement, DType dtype) {
    RandomLayouts random(inputs_.size());
    return inputs_.emplace_back(RandomInput(run_, random, dtype, placement).specimen);
  }

  const Runner& run_;
  DType dtype_;
  Shape shape_;
  int64_t offset_;
  std::deque<Specimen> inputs_;
  std::deque<Specimen> outputs_;
};

struct Call {
  Chain chain;
  AnySpan out;
};

Call rotated(Tensors& t, Chain& chain) {
  const AnySpan table = t.floats({5, t.shape()[2]});
  return {chain.rope(table, t.counting(DType::i32, t.shape()[0], 5)), t.output()};
}

Call in_fp8(Tensors& t, Chain& chain, int64_t groups) {
  const AnySpan scales = t.output({t.shape()[0], t.shape()[1], groups}, DType::f32);
  return {chain.dynamic_scale(scales, 448), t.output(t.shape(), DType::e4m3)};
}

// clang-format off
constexpr Call (*kKnownChains[])(Tensors&) = {
    [](Tensors& t) { return Call{Chain(t.x()).rms_norm().mul(t.weight()), t.output()}; },
    [](Tensors& t) { return Call{Chain(t.x()).layer_norm().mul(t.weight()).add(t.weight()), t.output()}; },
    [](Tensors& t) { return Call{Chain(t.x()).softmax(), t.output()}; },
    [](Tensors& t) { return Call{Chain(t.x()).add(t.input()).store(t.output()).rms_norm().mul(t.weight()), t.output()}; },
    [](Tensors& t) { return in_fp8(t, Chain(t.x()).add(t.input()).store(t.output()).rms_norm().mul(t.weight()), 1); },
    [](Tensors& t) { return in_fp8(t, Chain(t.x()).silu().mul(t.input()), t.shape()[2] / 64); },
    [](Tensors& t) { Chain chain(t.x()); return rotated(t, chain); },
    [](Tensors& t) { return rotated(t, Chain(t.x()).rms_norm().mul(t.weight())); },
    [](Tensors& t) {
      const AnySpan keeps = t.counting(DType::boolean, t.shape()[2], 2);
      return Call{Chain(t.x()).mul(0.125).where(keeps, -INFINITY).softmax(), t.output()};
    },
    [](Tensors& t) { return Call{Chain(t.x()).mul(0.125).mask_causal().softmax(), t.output()}; },
    [](Tensors& t) {
      const Shape row{t.shape()[2]};
      return Call{Chain(t.x()).add(t.weight()).add(t.input()).layer_norm().mul(t.floats(row)).add(t.floats(row)), t.output()};
    },
    [](Tensors& t) {
      return Call{Chain(t.x()).mul(t.weight()).add(t.input()).store(t.output()).layer_norm()
                      .mul(Chain(t.weight()).add(1)).add(t.weight()), t.output()};
    },
    [](Tensors& t) {
      const AnySpan gate = t.input({t.shape()[0], t.shape()[1], 1});
      return Call{Chain(t.x()).mul(Chain(gate).sigmoid()).add(t.input()).relu(), t.output()};
    },
    [](Tensors& t) {
      const Shape channels{t.shape()[1]};
      return Call{Chain(t.x().permuted({0, 2, 1})).layer_norm().mul(t.input(channels)).add(t.input(channels)).gelu(),
                  t.output().permuted({0, 2, 1})};
    },
    [](Tensors& t) {
      const AnySpan weights = t.floats({t.shape()[0], t.shape()[1], 1});
      return Call{Chain(t.x()).mul(weights).reduce_sum({1}).add(t.input({t.shape()[0], t.shape()[2]})), t.reduced()};
    },
    [](Tensors& t) { return Call{Chain(t.x()).softmax(1).mul(t.input({t.shape()[1], 1})).reduce_sum({1}), t.reduced()}; }};
// clang-format on

}  // namespace

TEST_EVERYWHERE("a known chain gives the bits that the interpreter does", "[chain]") {
  const std::size_t number = GENERATE(range(std::size_t{0}, std::size(kKnownChains)));
  const DType dtype = GENERATE(DType::f16, DType::bf16);
  const Shape shape = GENERATE(Shape{2, 3, 1024}, Shape{15, 30, 128});
  CAPTURE(number, dtype, shape);
  const auto results = [&](int64_t offset, bool has_idle_step, const char* steps) {
    Tensors tensors(run, dtype, shape, offset);
    Call call = kKnownChains[number](tensors);
    if (has_idle_step) {
      call.chain.mul(1);
    }
    const auto evaluate = [&](csl::Executor e) { csl::evaluate(e, call.out, call.chain); };
    CHECK_THAT(run.plan(evaluate).launches.at(0).detail, Catch::Matchers::StartsWith(steps));
    run(evaluate);
    return tensors.results();
  };
  const Elements known = results(0, false, "steps known");
  // On a GPU the first of these reaches a simple plan's interpreter, and the second the general
  // one.
  require_equal(known, results(0, true, "steps read at run time"));
  require_equal(known, results(1, false, "steps read at run time"));
}

}  // namespace test
