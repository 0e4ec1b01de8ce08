#include "recipes.hpp"

#include "support/specimen.hpp"

namespace test {

TEST_EVERYWHERE("depth_to_space, and space_to_depth back", "[recipes]") {
  const Specimen x(run, DType::i32, {{1, 8, 1, 2}}, counting(16));
  const Specimen wide(run, DType::i32, {{1, 2, 2, 4}});
  const Specimen back(run, DType::i32, {{1, 8, 1, 2}});
  run([&](csl::Executor e) {
    recipes::depth_to_space(e, wide, x, 2);
    recipes::space_to_depth(e, back, wide, 2);
  });
  CHECK(wide.elements() == Elements{0, 4, 1, 5, 8, 12, 9, 13, 2, 6, 3, 7, 10, 14, 11, 15});
  CHECK(back.elements() == counting(16));
}

TEST_EVERYWHERE("im2col", "[recipes]") {
  constexpr std::int64_t kSide = 59;
  for (const int step : {1, 2}) {
    const std::int64_t windows = (kSide - 3) / step + 1;
    const Specimen x(run, DType::f16, {{2, 3, kSide, kSide}}, counting(6 * kSide * kSide));
    const Specimen out(run, DType::f16, {{2, 27, windows * windows}});
    run([&](csl::Executor e) { recipes::im2col(e, out, x, 3, step); });
    Elements expected;
    for_each_index({6, 3, 3, windows, windows}, [&](const Shape& i) {
      expected.push_back((i[0] * kSide + i[3] * step + i[1]) * kSide + i[4] * step + i[2]);
    });
    require_equal(out.elements(), expected);
  }
}

}  // namespace test
