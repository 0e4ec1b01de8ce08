#include <algorithm>
#include <set>

#include "csl/engine/core/overlap.hpp"
#include "support/random_layouts.hpp"

namespace test {
namespace {

using csl::Dims;
using csl::Kernel;
using csl::detail::Overlap;
using Kernels = std::vector<Kernel>;

/// A dry run follows no pointer, so these views need no memory.
csl::AnySpan imagined(int buffer, const Dims& shape, DType dtype = DType::f16) {
  return {
      csl::detail::pointer_to(std::uintptr_t{1} << 44 | static_cast<std::uintptr_t>(buffer) << 40),
      dtype, shape};
}

Kernels kernels_of(const std::function<void(csl::Executor)>& call) {
  csl::DryRun run;
  call(run);
  Kernels kernels;
  for (const csl::Launch& launch : run.launches) {
    kernels.push_back(launch.kernel);
  }
  return kernels;
}

/// A small view of any strides, and its bytes by brute force.
struct Tangle {
  csl::Layout layout;
  csl::detail::Operand operand{};
  std::multiset<std::uintptr_t> bytes;

  explicit Tangle(RandomLayouts& random) {
    Shape shape(random.between(0, 3));
    Shape strides(shape.size());
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      shape[axis] = random.between(1, 5);
      strides[axis] = random.between(-14, 14);
    }
    layout = {shape, strides};
    const auto size = random.pick<std::int64_t>({1, 2, 4});
    operand = {static_cast<std::uintptr_t>(4096 + size * random.between(0, 20)), size, &layout};
    for (std::int64_t i = 0; i < layout.size() * size; ++i) {
      bytes.insert(operand.address + layout.offset_of(i / size) * size + i % size);
    }
  }
};

}  // namespace

TEST_CASE("each layout gets its kernel", "[planner]") {
  const csl::AnySpan out = imagined(0, {64, 56, 56, 64});
  const csl::AnySpan x = imagined(1, {64, 56, 56, 64});
  const auto copying = [](const csl::AnySpan& to, const csl::AnyView& from) {
    return kernels_of([&](csl::Executor e) { csl::copy(e, to, from); });
  };
  CHECK(copying(out, x) == Kernels{Kernel::flat});
  CHECK(copying(out.transposed().flipped(0), x.transposed().flipped(0)) == Kernels{Kernel::flat});
  CHECK(copying(out, imagined(1, {64})) == Kernels{Kernel::strided});
  CHECK(copying(out, x.transposed(1, 2)) == Kernels{Kernel::strided});
  CHECK(copying(out, x.transposed(0, 3)) == Kernels{Kernel::tiled});
  CHECK(copying(out.sliced(3, 0, 3), x.sliced(3, 0, 3)) == Kernels{Kernel::scalar});
  CHECK(copying(imagined(0, {64, 64}), imagined(1, {64, 64}).transposed()) ==
        Kernels{Kernel::tiny});
  CHECK(copying(out, out).empty());
}

TEST_CASE("concat and split are one launch", "[planner]") {
  const std::vector<csl::AnySpan> wide(200, imagined(1, {8192, 16}, DType::f32));
  CHECK(kernels_of([&](csl::Executor e) {
          csl::concat(e, imagined(0, {8192, 3200}, DType::f32), wide, 1);
        }) == Kernels{Kernel::concat});
  CHECK(kernels_of([&](csl::Executor e) {
          csl::split(e, {imagined(1, {9999, 3}), imagined(2, {9999, 1})}, imagined(0, {9999, 4}),
                     1);
        }) == Kernels{Kernel::slab});
}

TEST_CASE("a dry run says why a layout is slow", "[planner]") {
  csl::DryRun run;
  csl::relu(run, imagined(0, {1000000}).sliced(0, 0, 1000000, 2), imagined(1, {500000}));
  CHECK(to_string(run) == "scalar, 245 blocks: no room for packs in the output, at stride 4 B\n");
}

TEST_CASE("calls past 32 bits are cut into pieces", "[planner]") {
  const Dims shape{(std::int64_t{1} << 32) + 5};
  CHECK(kernels_of([&](csl::Executor e) {
          csl::relu(e, imagined(0, shape), imagined(1, shape));
        }) == Kernels(8, Kernel::flat));
  constexpr std::int64_t kRows = std::int64_t{1} << 29;
  CHECK(kernels_of([&](csl::Executor e) {
          csl::concat(e, imagined(0, {kRows, 4}),
                      {imagined(1, {kRows, 3}), imagined(2, {kRows, 1})}, 1);
        }) == Kernels(4, Kernel::slab));
  CHECK(kernels_of([&](csl::Executor e) {
          csl::pad(e, imagined(0, {kRows, 4}), imagined(1, {kRows, 3}), {0, 1}, {0, 0});
        }) == Kernels(4, Kernel::pad));
}

TEST_CASE("overlap is decided exactly", "[planner]") {
  RandomLayouts random(1);
  int interleaved = 0;
  for (int trial = 0; trial < 20000; ++trial) {
    const Tangle a(random);
    const Tangle b(random);
    const bool shared =
        std::ranges::any_of(a.bytes, [&](std::uintptr_t byte) { return b.bytes.contains(byte); });
    const bool repeats = std::ranges::adjacent_find(a.bytes) != a.bytes.end();
    REQUIRE(overlap(a.operand, b.operand) == (shared ? Overlap::yes : Overlap::no));
    REQUIRE(self_overlap(a.operand) == (repeats ? Overlap::yes : Overlap::no));
    interleaved += !shared && a.operand.bytes().meets(b.operand.bytes()) ? 1 : 0;
  }
  CHECK(interleaved > 1000);
}

TEST_CASE("the outputs of a split are checked against each other exactly", "[planner]") {
  RandomLayouts random(1);
  int accepted = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    // Columns of one pitched buffer, in any order, which may run over into the next row.
    const std::int64_t pitch = random.between(8, 24);
    std::vector<csl::AnySpan> outputs;
    std::multiset<std::int64_t> elements;
    std::int64_t columns = 0;
    for (std::int64_t left = random.between(2, 5); left > 0; --left) {
      const csl::Layout layout({3, random.between(1, 2)},
                               {pitch * random.pick({1, 1, 1, 2, -1}), random.pick({1, 1, 3})});
      const std::int64_t first = random.between(100, 130);
      outputs.push_back(imagined(0, {1000}).with({layout, first}));
      columns += layout.shape()[1];
      for (std::int64_t i = 0; i < layout.size(); ++i) {
        elements.insert(first + layout.offset_of(i));
      }
    }
    bool is_accepted = true;
    try {
      kernels_of([&](csl::Executor e) { csl::split(e, outputs, imagined(1, {3, columns}), 1); });
    } catch (const csl::Error&) {
      is_accepted = false;
    }
    REQUIRE(is_accepted == (std::ranges::adjacent_find(elements) == elements.end()));
    accepted += is_accepted ? 1 : 0;
  }
  CHECK(accepted > 1000);
}

TEST_CASE("a split looks at each of its outputs a few times, however they lie", "[planner]") {
  constexpr std::size_t kCount = 16000;
  const csl::AnySpan buffer = imagined(0, {4, 5, kCount + 3}).window({0, 0, 0}, {4, 4, kCount});
  const csl::AnySpan apart = imagined(0, {kCount, 4, 4}).permuted({1, 2, 0});
  for (const csl::AnySpan& parent : {buffer, apart}) {
    std::size_t looks = 0;
    const auto output = [&](std::size_t i) {
      ++looks;
      const auto column = static_cast<std::int64_t>(i * 7919 % kCount);
      return parent.sliced(2, column, column + 1);
    };
    kernels_of(
        [&](csl::Executor e) { csl::split(e, {kCount, output}, imagined(1, {4, 4, kCount}), 2); });
    CHECK(looks < 200 * kCount);
  }
}

TEST_CASE("plans follow the limits that they are made for", "[planner]") {
  const auto softmax_on = [](const csl::DeviceLimits& limits) {
    csl::DryRun run;
    csl::softmax(csl::Executor(run).with_limits(limits), imagined(0, {1, 250000}),
                 imagined(1, {1, 250000}));
    return run.launches.at(0);
  };
  for (const Device& device : kDevices) {
    CAPTURE(device.name);
    CHECK(softmax_on(device.limits).cluster_blocks == device.limits.cluster_blocks);
    CHECK(softmax_on(device.limits).shared_bytes <= device.limits.shared_bytes);
  }
  CHECK_THROWS_AS(softmax_on({0, 2048, 48 << 10, 1, 0}), csl::Error);
  CHECK_THROWS_AS(softmax_on({8, 2048, 1024, 1, 0}), csl::Error);
}

TEST_CASE("fast division is exact", "[planner]") {
  constexpr std::int64_t kLimit = std::int64_t{1} << 31;
  RandomLayouts random(1);
  for (int trial = 0; trial < 20000; ++trial) {
    const std::int64_t power = std::int64_t{1} << random.between(0, 31);
    const auto d = static_cast<std::uint32_t>(std::clamp<std::int64_t>(
        random.one_in(2) ? power + random.between(-1, 1) : random.between(1, power), 1, kLimit));
    const auto check = [&](const auto& divisor, std::int64_t most) {
      for (const std::int64_t n :
           {most, most / d * d, std::max(most / d * d - 1, 0L), random.between(0, most)}) {
        REQUIRE(static_cast<std::uint32_t>(n) / divisor == n / d);
        REQUIRE(static_cast<std::uint32_t>(n) % divisor == n % d);
      }
    };
    check(csl::FastDivisor(d), kLimit - 1);
    check(csl::SmallDivisor(d), std::min(kLimit / d, kLimit - 1));
  }
}

}  // namespace test
