#include <algorithm>
#include <array>
#include <cuda/stream_ref>

#include "support/errors.hpp"
#include "support/specimen.hpp"

namespace test {

using csl::Executor;
using Floats = std::vector<float>;

static_assert(!std::is_copy_constructible_v<csl::Tensor<float>>);
static_assert(!std::is_convertible_v<const csl::Tensor<float>&, csl::AnySpan>);

TEST_EVERYWHERE("tensors upload, serve as operands and download", "[runtime]") {
  std::vector<csl::Tensor<float>> parts;
  parts.emplace_back(run.executor(), csl::Dims{2, 2}).upload(Floats{-1, 2, -3, 4});
  parts.emplace_back(run.executor(), csl::Dims{1, 2});
  csl::Tensor<float> out(run.executor(), {3, 2});
  run([&](Executor e) {
    csl::relu(e, parts[0], parts[0]);
    csl::fill(e, parts[1].span().flat(), 9);
    csl::concat(e, out, parts, 0);
  });
  CHECK(out.download() == Floats{0, 2, 0, 4, 9, 9});
  check_error(csl::ErrorCode::shape_mismatch, "4 host elements", [&] { out.upload(Floats(4)); });

  const float* const data = out.data();
  const csl::Tensor<float> moved = std::move(out);
  CHECK(moved.data() == data);
  CHECK(out.size() == 0);  // NOLINT(bugprone-use-after-move): what a move leaves is the point.
  CHECK(csl::Tensor<float>(run.executor(), {0, 3}).download().empty());
}

TEST_EVERYWHERE("tensors of bools upload and download", "[runtime]") {
  csl::Tensor<bool> flags(run.executor(), {3});
  flags.upload(std::vector<bool>{true, false, false});
  run([&](Executor e) { csl::logical_not(e, flags, flags); });
  CHECK(flags.download() == std::vector<bool>{false, true, true});
  flags.upload(std::array{false, true, false});
  CHECK(flags.download() == std::vector<bool>{false, true, false});
}

TEST_CASE("pageable memory may be reused as soon as it is uploaded", "[runtime][gpu]") {
  const Runner run(Mode::gpu);
  csl::Tensor<float> busy(run.executor(), {1 << 26});
  csl::Tensor<float> x(run.executor(), {1 << 22});
  Floats values(x.size(), 1);
  for (int round = 0; round < 20; ++round) {
    csl::fill(run.executor(), busy, round);
  }
  x.upload(values);
  CHECK(cudaStreamQuery(run.executor().stream()) == cudaSuccess);
  std::ranges::fill(values, 2);
  const bool has_first_values = x.download() == Floats(x.size(), 1);
  CHECK(has_first_values);
}

TEST_CASE("a graph holds only uploads from pinned memory", "[runtime][graph]") {
  const Runner run(Mode::graph);
  csl::Tensor<float> x(run.executor(), {1});
  csl::detail::UniqueHandle<void*, cudaFreeHost> pinned;
  REQUIRE(cudaMallocHost(pinned.receive(), sizeof(float)) == cudaSuccess);
  auto* const value = static_cast<float*>(pinned.get());
  *value = 3;
  run([&](Executor /*e*/) {
    check_error(csl::ErrorCode::invalid_argument, "csl::upload: the stream is being captured",
                [&] { x.upload(Floats{1}); });
    check_error(csl::ErrorCode::invalid_argument, "csl::download: the stream is being captured",
                [&] { static_cast<void>(x.download()); });
    x.upload({value, 1});
  });
  CHECK(x.download() == Floats{3});
}

TEST_CASE("every kind of stream is an executor", "[runtime][gpu]") {
  const Runner run(Mode::gpu);
  const csl::Stream stream;
  csl::Tensor<float> x(stream, {4});
  csl::fill(stream, x.span().sliced(0, 0), 1);
  csl::fill(stream.get(), x.span().sliced(0, 1), 2);
  csl::fill(cuda::stream_ref(stream.get()), x.span().sliced(0, 2), 3);
  csl::fill(nullptr, x.span().sliced(0, 3), 4);
  CHECK(x.download() == Floats{1, 2, 3, 4});
}

TEST_CASE("events order and time streams", "[runtime][gpu]") {
  const Runner run(Mode::gpu);
  const csl::Stream producer(cudaStreamNonBlocking);
  const csl::Stream consumer(cudaStreamNonBlocking);
  csl::Tensor<float> big(producer, {1 << 26});
  csl::Tensor<float> last(consumer, {1});
  const csl::Event start;
  const csl::Event filled;
  start.record(producer);
  csl::fill(producer, big, 5);
  filled.record(producer);
  filled.block(consumer);
  csl::copy(consumer, last, big.view().sliced(0, -1));
  CHECK(last.download() == Floats{5});
  CHECK(filled.milliseconds_since(start) > 0);
}

TEST_CASE("running out of GPU memory is an error that passes", "[runtime][gpu]") {
  const Runner run(Mode::gpu);
  check_error(csl::ErrorCode::out_of_memory, "csl::Buffer",
              [&] { csl::Tensor<float>(run.executor(), {std::int64_t{1} << 42}); });
  CHECK(cudaGetLastError() == cudaSuccess);
  csl::Tensor<float> x(run.executor(), {1});
  csl::fill(run.executor(), x, 3);
  CHECK(x.download() == Floats{3});
}

TEST_EVERYWHERE("a long chain of dependent calls keeps its order", "[runtime]") {
  // Every kernel kind starts while the one before it runs, and must still see all that it wrote.
  constexpr int kRounds = 100;
  constexpr std::int64_t kSide = 150;
  const Executor memory = run.executor();
  csl::Tensor<__half> a(memory, {kSide, kSide});
  csl::Tensor<__half> b(memory, {kSide, kSide});
  csl::Tensor<__half> left(memory, {kSide, 7});
  csl::Tensor<__half> right(memory, {kSide, kSide - 7});
  csl::Tensor<__half> padded(memory, {kSide + 1, kSide + 1});
  csl::Tensor<__half> one(memory, {1});
  csl::Tensor<float> result(memory, {kSide, kSide});
  run([&](Executor e) {
    csl::fill(e, one, 1);
    csl::fill(e, a, 0);
    for (int round = 0; round < kRounds; ++round) {
      csl::add(e, b, a, one);
      csl::transpose(e, a, b);
      csl::split(e, {left, right}, a, 1);
      csl::concat(e, b, {right, left}, 1);
      csl::pad(e, padded, b, {1, 1}, {0, 0}, csl::PadMode::wrap);
      csl::add(e, a, padded.view().window({0, 0}, {kSide, kSide}), one);
      csl::split(e, {b.span().sliced(1, 0, kSide, 2), b.span().sliced(1, 1, kSide, 2)}, a, 1);
      csl::add(e, a.span().sliced(1, 0, kSide, 2), b.view().sliced(1, 1, kSide, 2), one);
      csl::add(e, a.span().sliced(1, 1, kSide, 2), b.view().sliced(1, 0, kSide, 2), one);
      csl::relu(e, a, a);
    }
    csl::convert(e, result, a);
  });
  CHECK(result.download() == Floats(kSide * kSide, 3 * kRounds));
}

}  // namespace test
