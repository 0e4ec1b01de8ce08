// What a launch must not do: overtake the work before it, or allocate.

#include <cstdlib>
#include <new>

#include "csl/device/strided_range.cuh"
#include "support/specimen.hpp"

namespace {
thread_local std::int64_t allocations = 0;
}  // namespace

#ifndef __CUDA_ARCH__
void* operator new(std::size_t bytes) {
  ++allocations;
  void* const memory = std::malloc(bytes + 1);
  return memory != nullptr ? memory : throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*bytes*/) noexcept {
  std::free(memory);
}
#endif

namespace test {
namespace {

using csl::Executor;

/// Someone else's kernel, which is slow to write. With `releases_early` it lets the next kernel
/// start at once, as one that was written for dependent launch may.
template <class T>
__global__ void add_one_slowly(csl::Span<T> out, csl::View<T> x,
                               [[maybe_unused]] bool releases_early) {
#if __CUDA_ARCH__ >= 900
  if (releases_early) {
    asm volatile("griddepcontrol.launch_dependents;");
  }
#endif
  for (const long long start = clock64(); clock64() - start < 20000;) {
  }
  for (const std::int64_t i : csl::grid_stride(out.size())) {
    out[i] = x[i] + 1;
  }
}

void check_dependent_chain(const Runner& run) {
  constexpr int kRounds = 250;
  for (const std::int64_t side : {6, 64, 1000}) {
    const Shape shape{side, side};
    const Specimen first(run, DType::i32, {shape}, counting(side * side));
    const Specimen second(run, DType::i32, {shape});
    const csl::TensorSpan<std::int32_t> a = first.span().as<std::int32_t>();
    const csl::TensorSpan<std::int32_t> b = second.span().as<std::int32_t>();
    // Each call overwrites what the one before it read. A round adds 4.
    run([&](Executor e) {
      for (int round = 0; round < kRounds; ++round) {
        csl::add(e, b, a, 1);
        csl::evaluate(e, a, csl::Chain(b).add(csl::Chain(a).reduce_max({1}).mul(0)).store(b));
        csl::transpose(e, a, b);
        add_one_slowly<std::int32_t>
            <<<32, 256, 0, e.stream()>>>(b.flat(), a.flat(), round % 2 == 0);
        csl::evaluate(e, a, csl::Chain(b.transposed()).add(1));
        csl::concat(e, b, {a.sliced(1, 2), a.sliced(1, 0, 2)}, 1);
        csl::check_cuda(
            cudaMemcpyAsync(a.data(), b.data(), a.size() * 4, cudaMemcpyDefault, e.stream()),
            "copy");
        csl::fill(e, b, 1);
        csl::add(e, a, a, b.sliced(0, 0, 1));
        csl::pad(e, b, a, {0, 2}, {0, -2}, csl::PadMode::constant);
        csl::copy(e, b.sliced(1, 0, 2), a.sliced(1, side - 2));
        csl::copy(e, a, b);
      }
    });
    require_equal(first.elements(), counting(side * side, 4UL * kRounds));
  }
}

/// Row, window, gather and scatter ops, each right after a kernel that lets it start early. Each
/// leaves the values as they are, or nearly, and overwrites what the one before it read.
void check_other_engines(const Runner& run) {
  constexpr int kRounds = 40;
  for (const std::int64_t side : {6, 64, 1001}) {
    const Shape shape{side, side};
    const Specimen first =
        Specimen::of(run, DType::f32, {shape}, std::vector<double>(side * side, 1));
    const Specimen second(run, DType::f32, {shape});
    const Specimen indices(run, DType::i32, {{side}}, counting(side));
    const Specimen flag(run, DType::i32, {{}}, counting(1));
    const csl::TensorSpan<float> a = first.span().as<float>();
    const csl::TensorSpan<float> b = second.span().as<float>();
    const std::function<void(Executor)> steps[] = {
        [&](Executor e) {
          csl::reduce_mean(e, a, b.unsqueezed(2).broadcast_to({side, side, 2}), {2});
        },
        [&](Executor e) { csl::rms_norm(e, a, b, b, 0); },
        [&](Executor e) { csl::rms_norm(e, a, b, b, 0, 0); },
        [&](Executor e) { csl::layer_norm(e, a, b, {}, b); },
        [&](Executor e) { csl::max_pool(e, a, b, {{3, 3}, {1, 1}, {1, 1}}); },
        [&](Executor e) { csl::resize_nearest(e, a, b); },
        [&](Executor e) { csl::lrn(e, a, b, 3, 0); },
        [&](Executor e) { csl::gather(e, a, b, indices, 0, flag); },
        [&](Executor e) {
          csl::fill(e, a, 0);
          csl::scatter_add(e, a, b, indices, 1, flag);
        }};
    run([&](Executor e) {
      for (int round = 0; round < kRounds; ++round) {
        for (const auto& step : steps) {
          add_one_slowly<float><<<32, 256, 0, e.stream()>>>(b.flat(), a.flat(), true);
          step(e);
        }
      }
      csl::round(e, a, a);
    });
    const bool is_right =
        first.values() == std::vector<double>(side * side, 1 + kRounds * std::size(steps));
    CHECK(is_right);
  }
}

}  // namespace

TEST_CASE("a long dependent chain, among foreign kernels and copies (GPU)", "[launch][gpu]") {
  check_dependent_chain(Runner(Mode::gpu));
  check_other_engines(Runner(Mode::gpu));
}

TEST_CASE("a long dependent chain, among foreign kernels and copies (graph)", "[launch][graph]") {
  check_dependent_chain(Runner(Mode::graph));
  check_other_engines(Runner(Mode::graph));
}

TEST_CASE("a call allocates nothing after the first", "[launch][gpu]") {
  const Runner run(Mode::gpu);
  const Specimen x(run, DType::f16, {{8, 16, 16, 16}}, counting(1 << 15));
  const Specimen out(run, DType::f16, {{8, 16, 16, 16}});
  const csl::AnyView bias = x.span().window({0, 0, 0, 0}, {1, 16, 1, 1});
  std::int64_t made = 0;
  for (int attempt = 0; attempt < 2; ++attempt) {
    run([&](Executor e) {
      const std::int64_t before = allocations;
      csl::gelu(e, out, x);
      csl::add(e, out, x, bias);
      csl::permute(e, out, x, {0, 2, 3, 1});
      csl::concat(e, out, {x.span().sliced(1, 3), x.span().sliced(1, 0, 3)}, 1);
      csl::evaluate(e, out, csl::Chain(x).add(bias).relu());
      made = allocations - before;
    });
  }
  CHECK(allocations > 0);
  CHECK(made == 0);
}

}  // namespace test
