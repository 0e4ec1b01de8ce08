// Any chain of the steps below, checked against the single ops in f64. Each step that takes an
// operand takes the next input, and row steps work over `axis`.

#include <cmath>
#include <ranges>

#include "sample.hpp"
#include "workload.hpp"

namespace bench {
namespace {

using csl::Chain;
using csl::Executor;
using Doubles = csl::Tensor<double>;

struct Arguments {
  csl::AnyView operand;
  int axis;
};

struct Step {
  enum class Kind : std::uint8_t { unary, binary, reduction };

  Kind kind;
  void (*append)(Chain& chain, const Arguments& a);
  void (*run_alone)(Executor e, Doubles& out, const Doubles& x, const Arguments& a);
};

// Takes the kind, the call of the chain's member, and the arguments that follow `x` in the op's.
#define STEP(kind, name, member_arguments, ...)                                                   \
  {                                                                                               \
    #name, {                                                                                      \
      Step::Kind::kind,                                                                           \
          [](Chain& chain, [[maybe_unused]] const Arguments& a) { chain.name member_arguments; }, \
          [](Executor e, Doubles& out, const Doubles& x, [[maybe_unused]] const Arguments& a) {   \
            csl::name(e, out, x __VA_OPT__(, ) __VA_ARGS__);                                      \
          }                                                                                       \
    }                                                                                             \
  }

const Step& step_named(const std::string& name) {
  constexpr double kEpsilon = 1e-5;
  static const std::map<std::string, Step> kSteps = {
      STEP(binary, add, (a.operand), a.operand),
      STEP(binary, sub, (a.operand), a.operand),
      STEP(binary, mul, (a.operand), a.operand),
      STEP(binary, max, (a.operand), a.operand),
      STEP(unary, relu, ()),
      STEP(unary, sigmoid, ()),
      STEP(unary, tanh, ()),
      STEP(unary, silu, ()),
      STEP(unary, gelu, ()),
      STEP(unary, hardswish, ()),
      STEP(unary, rms_norm, (kEpsilon, a.axis), {}, kEpsilon, a.axis),
      STEP(unary, layer_norm, (kEpsilon, a.axis), {}, {}, kEpsilon, a.axis),
      STEP(unary, softmax, (a.axis), a.axis),
      STEP(reduction, reduce_mean, ({a.axis}), {a.axis})};
  const auto found = kSteps.find(name);
  if (found == kSteps.end()) {
    throw std::runtime_error("'" + name + "' is not a step that the benchmark knows");
  }
  return found->second;
}

#undef STEP

class Steps {
 public:
  explicit Steps(const Case& spec)
      : axis_(csl::detail::resolve_axis("chain", spec.integer("axis", -1),
                                        spec.inputs[0].layout.rank())) {
    for (const auto name : std::views::split(spec.word("steps"), ',')) {
      steps_.push_back(step_named(std::ranges::to<std::string>(name)));
    }
    const std::size_t inputs = 1 + std::ranges::count(steps_, Step::Kind::binary, &Step::kind);
    if (inputs != spec.inputs.size()) {
      throw std::runtime_error(
          csl::detail::text("those steps take ", inputs, " input(s), not ", spec.inputs.size()));
    }
  }

  [[nodiscard]] csl::Dims output_shape(csl::Dims shape) const {
    for (const Step& step : steps_) {
      shape = shape_after(step, shape);
    }
    return shape;
  }

  void evaluate(Executor executor, const Operands& o) const {
    auto input = o.inputs.begin();
    Chain chain(*input++);
    for (const Step& step : steps_) {
      step.append(chain, {step.kind == Step::Kind::binary ? *input++ : csl::AnyView(), axis_});
    }
    csl::evaluate(executor, o.outputs[0], chain);
  }

  [[nodiscard]] Doubles run_one_by_one(cudaStream_t stream, const Operands& o) const {
    auto input = o.inputs.begin();
    const auto widened = [&](const csl::AnyView& view) {
      Doubles doubles(stream, view.shape());
      csl::convert(stream, doubles, view);
      return doubles;
    };
    Doubles value = widened(*input++);
    for (const Step& step : steps_) {
      const Doubles operand =
          step.kind == Step::Kind::binary ? widened(*input++) : Doubles(stream, {0});
      Doubles next(stream, shape_after(step, value.shape()));
      step.run_alone(stream, next, value, {operand, axis_});
      value = std::move(next);
    }
    return value;
  }

 private:
  [[nodiscard]] csl::Dims shape_after(const Step& step, csl::Dims shape) const {
    if (step.kind == Step::Kind::reduction) {
      shape[axis_] = 1;
    }
    return shape;
  }

  int axis_;
  std::vector<Step> steps_;
};

/// Later steps magnify the errors of earlier ones, so this asks only for half of the dtype's
/// digits. That shows whether the right work was timed; the tests check the accuracy.
std::uint64_t count_far(csl::DType dtype, const oracle::Doubles& results,
                        const oracle::Doubles& expected) {
  const oracle::FloatFormat format(dtype);
  double typical = 0;
  for (std::int64_t i = 0; i < expected.size(); ++i) {
    typical += std::fabs(expected[i]) / static_cast<double>(expected.size());
  }
  return std::ranges::count_if(std::views::iota(std::int64_t{0}, expected.size()), [&](auto i) {
    const auto allowed =
        format.ulp(expected[i]) + std::sqrt(format.ulp(1.0)) * (std::fabs(expected[i]) + typical);
    return !(std::fabs(results[i] - expected[i]) <= allowed);
  });
}

Workload make_chain(const Case& spec) {
  const Steps steps(spec);
  Workload work = with_outputs(spec, {steps.output_shape(spec.inputs[0].layout.shape())});
  work.call = [=](Executor executor, const Operands& o) { steps.evaluate(executor, o); };
  work.verify = [=](cudaStream_t stream, const Operands& o) {
    steps.evaluate(stream, o);
    const Doubles expected = steps.run_one_by_one(stream, o);
    std::uint64_t wrong = 0;
    for (const bool at_end : {false, true}) {
      Sample sample(stream, expected.shape(), [](int /*axis*/) { return false; }, at_end);
      wrong += count_far(o.outputs[0].dtype(), sample.of(o.outputs[0]), sample.of(expected));
    }
    return wrong;
  };
  return work;
}

}  // namespace

Recipes chain_recipes() { return {{"chain", {0, {"steps", "axis"}, make_chain}}}; }

}  // namespace bench
