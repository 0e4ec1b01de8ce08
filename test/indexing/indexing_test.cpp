#include <algorithm>
#include <catch2/catch_get_random_seed.hpp>

#include "support/errors.hpp"
#include "support/random_layouts.hpp"

namespace test {
namespace {

using csl::ErrorCode;
using csl::Executor;
using Positions = std::vector<std::int64_t>;

Elements as_elements(DType dtype, const Positions& values) {
  Elements elements(values.size());
  std::ranges::transform(values, elements.begin(),
                         [&](std::int64_t value) { return converted(dtype, DType::i64, value); });
  return elements;
}

Specimen clear_flag(const Runner& run) { return {run, DType::i32, {{}}, {0}}; }

/// A random call of either form, and where each dense element lies in the table.
struct Lookup {
  bool by_elements;
  Shape table;
  int axis;
  Shape index_shape;
  Shape dense;
  Positions indices;
  Positions entries;  ///< Row-major in the table, or -1 for an index outside it.

  Lookup(RandomLayouts& random, std::int64_t most_indices)
      : by_elements(random.one_in(3)),
        table(random.shape(1L << random.between(0, 10))),
        axis(static_cast<int>(random.between(0, static_cast<std::int64_t>(table.size()) - 1))) {
    if (random.one_in(3)) {
      table.push_back(random.between(8, 90));  // Rows that are long enough for packs.
      table[axis] = std::min<std::int64_t>(table[axis], 9);
    }
    draw_shapes(random, most_indices);
    const std::int64_t extent = table[axis];
    const std::int64_t slack = random.one_in(3) ? 2 : 0;
    indices.resize(csl::Layout(index_shape).size());
    std::ranges::generate(indices,
                          [&] { return random.between(-extent - slack, extent - 1 + slack); });
    for_each_index(dense, [&](Shape at) {
      const auto first = at.begin() + (by_elements ? 0 : axis);
      const auto end = first + static_cast<std::int64_t>(index_shape.size());
      const std::int64_t index = indices[row_major(index_shape, Shape(first, end))];
      if (!by_elements) {
        at.insert(at.erase(first, end), 0);
      }
      at[axis] = index < 0 ? index + extent : index;
      entries.push_back(at[axis] >= 0 && at[axis] < extent ? row_major(table, at) : -1);
    });
  }

  [[nodiscard]] Elements flag() const {
    return {std::count(entries.begin(), entries.end(), -1) > 0 ? 1U : 0U};
  }

  [[nodiscard]] Specimen index_tensor(const Runner& run, RandomLayouts& random) const {
    const DType dtype = random.pick({DType::i32, DType::i64});
    return {run, dtype, random.placement(index_shape), as_elements(dtype, indices)};
  }

 private:
  void draw_shapes(RandomLayouts& random, std::int64_t most_indices) {
    dense = table;
    if (by_elements) {
      for (std::int64_t& extent : dense) {
        extent = random.one_in(3) ? random.between(1, extent) : extent;
      }
      dense[axis] = random.between(1, most_indices);
      index_shape = dense;
    } else {
      index_shape = random.pick<Shape>(
          {{}, {random.between(1, most_indices)}, {3, random.between(1, most_indices / 3)}});
      dense.insert(dense.erase(dense.begin() + axis), index_shape.begin(), index_shape.end());
    }
  }
};

constexpr int kTrials = 400;

/// Runs `call`, and returns 1 if it moved packs of misaligned rows, else 0.
int run_and_see_rows(const Runner& run, const std::function<void(Executor)>& call) {
  csl::DryRun plan;
  call(plan);
  run(call);
  return to_string(plan).contains("misaligned rows") ? 1 : 0;
}

}  // namespace

TEST_EVERYWHERE("gather on random layouts", "[indexing][layouts]") {
  RandomLayouts random(Catch::getSeed());
  int in_rows = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    const Lookup lookup(random, 24);
    const DType dtype = random.pick({DType::u8, DType::f16, DType::f32, DType::i64});
    const Specimen table(run, dtype, random.placement(lookup.table, true),
                         random.bits(dtype, lookup.table));
    const Specimen indices = lookup.index_tensor(run, random);
    const Specimen out(run, dtype, random.placement(lookup.dense));
    const Specimen flag = clear_flag(run);
    CAPTURE(trial, dtype, lookup.by_elements, lookup.table, lookup.axis, lookup.index_shape);
    in_rows += run_and_see_rows(run, [&](Executor e) {
      (lookup.by_elements ? csl::gather_elements : csl::gather)(e, out, table, indices, lookup.axis,
                                                                flag);
    });
    const Elements entries = table.elements();
    Elements expected;
    for (const std::int64_t entry : lookup.entries) {
      expected.push_back(entry < 0 ? 0 : entries[entry]);
    }
    require_equal(out.elements(), expected);
    REQUIRE(flag.elements() == lookup.flag());
  }
  CHECK(in_rows > 0);
}

TEST_EVERYWHERE("scatter_add on random layouts", "[indexing][layouts]") {
  RandomLayouts random(Catch::getSeed());
  const auto small_numbers = [&](std::int64_t count) {
    Positions values(count);  // Every sum of these is exact, in bf16 too.
    std::ranges::generate(values, [&] { return random.between(-9, 9); });
    return values;
  };
  int in_rows = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    const Lookup lookup(random, 24);
    const DType dtype =
        random.pick({DType::f16, DType::bf16, DType::f32, DType::f64, DType::i32, DType::i64});
    Positions sums = small_numbers(csl::Layout(lookup.table).size());
    const Specimen table(run, dtype, random.placement(lookup.table), as_elements(dtype, sums));
    const Specimen updates(run, dtype, random.placement(lookup.dense, true),
                           as_elements(dtype, small_numbers(csl::Layout(lookup.dense).size())));
    const Specimen indices = lookup.index_tensor(run, random);
    const Specimen flag = clear_flag(run);
    CAPTURE(trial, dtype, lookup.by_elements, lookup.table, lookup.axis, lookup.index_shape);
    in_rows += run_and_see_rows(run, [&](Executor e) {
      (lookup.by_elements ? csl::scatter_add_elements : csl::scatter_add)(
          e, table, updates, indices, lookup.axis, flag);
    });
    const Elements addends = updates.elements();
    for (std::size_t i = 0; i < addends.size(); ++i) {
      if (lookup.entries[i] >= 0) {
        sums[lookup.entries[i]] += static_cast<std::int64_t>(value_of(dtype, addends[i]));
      }
    }
    require_equal(table.elements(), as_elements(dtype, sums));
    REQUIRE(flag.elements() == lookup.flag());
  }
  CHECK(in_rows > 0);
}

TEST_EVERYWHERE("wild indices touch nothing, and the flag stays set", "[indexing]") {
  constexpr std::int64_t kMost = std::numeric_limits<std::int64_t>::max();
  const Positions wild{kMost, -kMost - 1, 1L << 32, -(1L << 32) + 1, 2, -3, -2};
  const Specimen indices(run, DType::i64, {{7}}, as_elements(DType::i64, wild));
  const Specimen table(run, DType::i32, {{2}}, {5, 6});
  const Specimen out(run, DType::i32, {{7}});
  const Specimen flag = clear_flag(run);
  run([&](Executor e) {
    csl::gather(e, out, table, indices, 0, flag);
    csl::scatter_add(e, table, out, indices, -1, flag);
    csl::scatter_add(e, table, out.span().sliced(0, 6), indices.span().sliced(0, 6), 0, flag);
  });
  CHECK(out.elements() == Elements{0, 0, 0, 0, 0, 0, 5});
  CHECK(table.elements() == Elements{15, 6});
  CHECK(flag.elements() == Elements{1});
}

TEST_EVERYWHERE("every index is outside an empty table", "[indexing]") {
  const Specimen indices(run, DType::i32, {{1}}, {0});
  const Specimen out(run, DType::f32, {{1, 4}});
  const Specimen flag = clear_flag(run);
  const csl::AnySpan table(nullptr, DType::f32, {0, 4});
  run([&](Executor e) {
    csl::gather(e, out, table, indices, 0, flag);
    csl::scatter_add(e, table, out, indices, 0, flag);
  });
  CHECK(out.elements() == Elements(4, 0));
  CHECK(flag.elements() == Elements{1});
}

TEST_EVERYWHERE("one update broadcasts, as in a histogram", "[indexing]") {
  Elements bins = counting(3000);
  std::ranges::transform(bins, bins.begin(), [](auto i) { return i % 3; });
  const Specimen indices(run, DType::i32, {{3000}}, bins);
  const Specimen one = Specimen::of(run, DType::f16, {{}}, {1});
  const Specimen counts = Specimen::of(run, DType::f16, {{4}}, {0, 0, 0, 0});
  const Specimen flag = clear_flag(run);
  run([&](Executor e) { csl::scatter_add(e, counts, one, indices, 0, flag); });
  CHECK(counts.values() == std::vector<double>{1000, 1000, 1000, 0});
}

TEST_EVERYWHERE("bad gathers and scatters are refused", "[indexing][errors]") {
  const Specimen table(run, DType::i32, {{3, 4}});
  const Specimen out(run, DType::i32, {{2, 4}});
  const Specimen indices(run, DType::i32, {{2}}, {0, 1});
  const Specimen bytes(run, DType::u8, {{2}}, {0, 1});
  const Specimen flag(run, DType::i32, {{1}});
  const auto refused = [&](ErrorCode code, const char* words,
                           const std::function<void(Executor)>& call) {
    check_error(code, words, [&] { run(call); });
  };
  refused(ErrorCode::shape_mismatch, "the result has [3, 2]",
          [&](Executor e) { csl::gather(e, out, table, indices, 1, flag); });
  refused(ErrorCode::invalid_argument, "axis 2",
          [&](Executor e) { csl::gather(e, out, table, indices, 2, flag); });
  refused(ErrorCode::dtype_mismatch, "not i32 or i64",
          [&](Executor e) { csl::gather(e, out, table, bytes, 0, flag); });
  refused(ErrorCode::invalid_argument, "flag must be one i32",
          [&](Executor e) { csl::gather(e, out, table, indices, 0, indices); });
  refused(ErrorCode::invalid_argument, "null pointer", [&](Executor e) {
    csl::gather(e, out, table, indices, 0, csl::AnySpan(nullptr, DType::i32, {}));
  });
  refused(ErrorCode::overlap, "overlaps the output", [&](Executor e) {
    csl::gather(e, out, table, indices, 0, out.span().window({0, 0}, {1, 1}));
  });
  refused(ErrorCode::overlap, "overlaps the update tensor", [&](Executor e) {
    csl::scatter_add(e, table, table.span().sliced(0, 1), indices, 0, flag);
  });
  refused(ErrorCode::shape_mismatch, "does not broadcast",
          [&](Executor e) { csl::scatter_add(e, table, out, indices, 1, flag); });
  refused(ErrorCode::shape_mismatch, "does not fit",
          [&](Executor e) { csl::gather_elements(e, out, table, indices, 0, flag); });
  refused(ErrorCode::unsupported, "no kernel for u8",
          [&](Executor e) { csl::scatter_add(e, bytes, bytes, indices, 0, flag); });
  CHECK((table.untouched() && out.untouched() && flag.untouched()));
}

}  // namespace test
