// Random chains with row steps, on random layouts and devices, against their plain formulas.

#include <algorithm>
#include <array>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <deque>
#include <memory>
#include <numeric>
#include <set>

#include "chain/model.hpp"

namespace test {
namespace {

using csl::Executor;
using std::int64_t;

class RandomChain {
 public:
  RandomChain(const Runner& run, RandomLayouts& random)
      : run_(run),
        random_(random),
        is_tidy_(random.one_in(2)),
        dtype_(random.pick({DType::f16, DType::bf16, DType::bf16, DType::f32, DType::f64})) {
    Shape shape = random.shape(random.pick({30, 500, 4000, 40000}));
    shape.resize(std::min<std::size_t>(shape.size(), 4));
    if (is_tidy_) {
      shape.back() = std::min<int64_t>((shape.back() + 7) / 8 * 8, 40000);
    }
    const int rank = static_cast<int>(shape.size());
    first_ = random.one_in(2) ? rank - 1 : static_cast<int>(random.between(0, rank - 1));
    last_ = random.one_in(2) ? first_ : rank - 1;
    const Input& x = input(shape, shape);
    model_ = std::make_unique<Model>(x.tensor.specimen, shape, x.values);
    add_elementwise_steps(*model_);
    for (int64_t steps = random.between(0, 2); steps > 0; --steps) {
      add_row_step(*model_);
      add_elementwise_steps(*model_);
    }
    if (random.one_in(3)) {
      add_reduction(*model_);
      keep_reduced();
      add_elementwise_steps(*model_);
    }
  }

  /// Returns how the chain was planned.
  std::string check() {
    const Specimen out(run_, dtype_, placement(model_->shape, false));
    const auto call = [&](Executor e) { csl::evaluate(e, out, model_->chain); };
    const std::string plan = to_string(run_.plan(call));
    CAPTURE(plan, steps_, describe(out), describe(model_->chain.inputs()[0]));
    run_(call);
    const double unit = dtype_ == DType::f64 ? 0x1p-52 : 0x1p-23;
    require_near(out, model_->elements, unit);
    for (const Store& store : stores_) {
      require_near(store.tensor, store.expected, unit);
    }
    return plan;
  }

 private:
  struct Input {
    RandomInput tensor;
    std::vector<double> values;  ///< Broadcast.
  };

  struct Store {
    Specimen tensor;
    Model::Row expected;
  };

  Placement placement(const Shape& shape, bool may_broadcast) {
    return is_tidy_ ? Placement{shape} : random_.placement(shape, may_broadcast);
  }

  const Input& input(const Shape& shape, const Shape& whole) {
    const DType dtype =
        random_.one_in(5) ? random_.pick({DType::f16, DType::f32, DType::e4m3}) : dtype_;
    inputs_.push_back({{run_, random_, dtype, placement(shape, true)}, {}});
    Input& input = inputs_.back();
    const oracle::Doubles spread = input.tensor.doubles().broadcast_to(whole);
    for (int64_t i = 0; i < spread.size(); ++i) {
      input.values.push_back(spread[i]);
    }
    return input;
  }

  const Input& operand(const Model& model) {
    Shape shape = model.shape;
    for (int64_t& extent : shape) {
      extent = random_.one_in(3) ? 1 : extent;
    }
    return input(shape, model.shape);
  }

  /// Leaves room for two row steps and a reduction, and for the tensors of one more step.
  [[nodiscard]] bool has_room() const {
    return inputs_.size() + stores_.size() < 7 && steps_.size() < 12;
  }

  void add_elementwise_steps(Model& model) {
    for (int64_t steps = random_.between(0, 2); steps > 0 && has_room(); --steps) {
      const int64_t kind = random_.between(0, &model == model_.get() ? 8 : 5);
      steps_.push_back(kind);
      switch (kind / 3) {  // clang-format off
        case 0: add_binary_step(model, random_.between(0, 3)); break;
        case 1: add_unary_step(model, random_.between(0, 6)); break;
        default: add_compound_step(model, kind);
      }  // clang-format on
    }
  }

  static void combine(Model& model, int64_t kind, const csl::ChainOperand& operand,
                      const std::function<Bounded(std::size_t)>& at) {
    constexpr std::array kSteps{&csl::Chain::add, &csl::Chain::mul, &csl::Chain::subtract_from,
                                &csl::Chain::sub};
    (model.chain.*kSteps[kind])(operand);
    model.map([&](Bounded x, std::size_t i) -> Bounded {
      const Bounded y = at(i);
      if (kind == 1) {
        return {x.value * y.value, x.error * std::fabs(y.value) + y.error * std::fabs(x.value)};
      }
      return {(kind == 2 ? -x.value : x.value) + (kind == 3 ? -y.value : y.value),
              x.error + y.error};
    });
  }

  void add_binary_step(Model& model, int64_t kind) {
    if (random_.one_in(4)) {
      combine(model, kind, 0.75, [](std::size_t) { return Bounded{0.75}; });
      return;
    }
    const Input& y = operand(model);
    combine(model, kind, y.tensor.specimen, [&](std::size_t i) { return Bounded{y.values[i]}; });
  }

  static void add_unary_step(Model& model, int64_t kind) {
    csl::Chain& chain = model.chain;
    switch (kind) {  // clang-format off
      case 0: chain.relu(); break;
      case 1: chain.abs(); break;
      case 2: chain.max(-0.5); break;
      case 3: chain.min(0.5); break;
      case 4: chain.silu(); break;
      case 5: chain.clip(-2, 1).square(); break;
      default: chain.clip(-2, 1).exp(); break;
    }  // clang-format on
    model.map([&](Bounded x, std::size_t) -> Bounded {
      const long double clipped = std::clamp(x.value, -2.0L, 1.0L);
      const long double silu = x.value / (1 + std::exp(-x.value));
      switch (kind) {  // clang-format off
        case 0: return {std::max(x.value, 0.0L), x.error};
        case 1: return {std::fabs(x.value), x.error};
        case 2: return {std::max(x.value, -0.5L), x.error};
        case 3: return {std::min(x.value, 0.5L), x.error};
        case 4: return {silu, 1.1 * x.error + std::fabs(silu) * (8 + 2 * std::fabs(x.value))};
        case 5: return {clipped * clipped, 4 * x.error};
        default: return {std::exp(clipped), 3 * x.error + 8 * std::exp(clipped)};
      }  // clang-format on
    });
  }

  /// A store, a selection, or a step whose operand is a chain.
  void add_compound_step(Model& model, int64_t kind) {
    if (kind == 6) {
      stores_.push_back({{run_, dtype_, placement(model.shape, false)}, model.elements});
      model.chain.store(stores_.back().tensor);
      return;
    }
    const Input& y = operand(model);
    Model other(y.tensor.specimen, model.shape, y.values);
    if (kind == 7) {
      const Input& z = operand(model);
      model.chain.where(other.chain.greater(0), z.tensor.specimen);
      model.map(
          [&](Bounded x, std::size_t i) { return y.values[i] > 0 ? x : Bounded{z.values[i]}; });
      return;
    }
    if (random_.one_in(4)) {
      // This is one instruction.
      combine(other, 0, 1, [](std::size_t) { return Bounded{1}; });
      combine(model, 1, other.chain, [&](std::size_t i) { return other.elements[i]; });
      return;
    }
    add_elementwise_steps(other);
    if (!is_reduced_ && random_.one_in(2)) {
      add_reduction(other);
    }
    combine(model, random_.between(0, 3), other.chain,
            [&](std::size_t i) { return other.elements[i]; });
  }

  void add_row_step(Model& model) {
    const bool is_trailing = last_ + 1 == static_cast<int>(model.shape.size());
    const int64_t kind = random_.between(is_trailing ? 0 : 2, first_ == last_ ? 3 : 1);
    steps_.push_back(10 + kind);
    switch (kind) {  // clang-format off
      case 0: model.chain.rms_norm(0.25, first_); break;
      case 1: model.chain.layer_norm(0.25, first_); break;
      case 2: model.chain.softmax(first_); break;
      default: model.chain.log_softmax(first_);
    }  // clang-format on
    model.map_rows(first_, last_, [&](Model::Row& row, const Shape& /*index*/) {
      if (kind < 2) {
        normalise(row, kind == 1, 0.25);
      } else if (kind == 2) {
        take_softmax(row);
      } else {
        take_log_softmax(row);
      }
    });
  }

  /// It leaves each row's result in all its elements.
  void add_reduction(Model& model) {
    Shape axes(last_ - first_ + 1);
    std::ranges::iota(axes, first_);
    const int64_t kind = random_.between(0, 3);
    steps_.push_back(20 + kind);
    switch (kind) {  // clang-format off
      case 0: model.chain.reduce_mean(axes); break;
      case 1: model.chain.reduce_max(axes); break;
      case 2: model.chain.reduce_min(axes); break;
      default: model.chain.reduce_log_sum_exp(axes);
    }  // clang-format on
    model.map_rows(first_, last_, [&](Model::Row& row, const Shape& /*index*/) {
      const auto [least, most] =
          std::ranges::minmax_element(row, [](Bounded a, Bounded b) { return a.value < b.value; });
      Bounded result{(kind == 1 ? most : least)->value, largest_error(row)};
      if (kind == 0) {
        const auto length = static_cast<long double>(row.size());
        result = {sum_of(row).value / length, sum_of(row).error / length};
      } else if (kind == 3) {
        result = take_log_softmax(row);
      }
      std::ranges::fill(row, result);
    });
  }

  void keep_reduced() {
    is_reduced_ = true;
    model_->keep_first(first_, last_);
    if (random_.one_in(2)) {
      model_->shape.erase(model_->shape.begin() + first_, model_->shape.begin() + last_ + 1);
    }
  }

  const Runner& run_;
  RandomLayouts& random_;
  bool is_tidy_;  ///< All tensors are contiguous, with rows of whole packs.
  DType dtype_;
  int first_;  ///< The row steps work over the axes from this one to `last_`.
  int last_;
  bool is_reduced_ = false;
  std::deque<Input> inputs_;
  std::deque<Store> stores_;
  std::vector<int64_t> steps_;  ///< Their kinds, for a failure's message.
  std::unique_ptr<Model> model_;
};

}  // namespace

TEST_EVERYWHERE("random chains with row steps", "[chain][layouts]") {
  RandomLayouts random(Catch::getSeed());
  const std::set<std::string> wanted{"along", "across", "segments", "extra turns"};
  std::set<std::string> reached;
  for (int trial = 0; trial < 400 || (reached != wanted && trial < 4000); ++trial) {
    const Device& device = device_for_trial(trial);
    CAPTURE(trial, device.name);
    const Runner planned =
        run.as(random.one_in(2) ? with_few_threads(device.limits) : device.limits);
    std::string plan;
    try {
      plan = RandomChain(planned, random).check();
    } catch (const csl::Error& error) {
      // A few chains have more wide tensors than the smallest GPU has shared memory for.
      CHECK_THAT(error.what(),
                 Catch::Matchers::ContainsSubstring("shared memory, but the device has 65536"));
    }
    std::ranges::copy_if(wanted, std::inserter(reached, reached.end()),
                         [&](const std::string& words) { return plan.contains(words); });
  }
  CHECK(reached == wanted);
}

}  // namespace test
