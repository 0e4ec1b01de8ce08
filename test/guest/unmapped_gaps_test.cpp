// Rows with unmapped memory between them, as in a KV cache that is paged through virtual memory.

#include <sys/mman.h>

#include <algorithm>
#include <catch2/generators/catch_generators.hpp>

#include "support/driver.hpp"
#include "support/rows.hpp"

namespace test {
namespace {

constexpr std::size_t kRows = 4;
constexpr std::size_t kMappedBytes = 2 << 20;
constexpr std::size_t kPitch = 2 * kMappedBytes;

/// Address space of which only the second half of each pitch is mapped.
class SparseMemory {
 public:
  explicit SparseMemory(const Runner& run) : is_on_gpu_(run.mode() != Mode::host) {
    if (is_on_gpu_) {
      call_driver("cuMemAddressReserve", &base_, kSize, kMappedBytes, CUdeviceptr{0}, 0ULL);
    } else {
      base_ =
          static_cast<char*>(mmap(nullptr, kSize, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    }
    for (std::size_t row = 0; row < kRows; ++row) {
      if (is_on_gpu_) {
        map_on_gpu(mapped(row));
      } else {
        REQUIRE(mprotect(mapped(row), kMappedBytes, PROT_READ | PROT_WRITE) == 0);
      }
    }
  }

  SparseMemory(const SparseMemory&) = delete;
  SparseMemory& operator=(const SparseMemory&) = delete;

  ~SparseMemory() {  // NOLINT(bugprone-exception-escape): only if the test has failed.
    if (!is_on_gpu_) {
      munmap(base_, kSize);
      return;
    }
    for (std::size_t row = 0; row < kRows; ++row) {
      call_driver("cuMemUnmap", mapped(row), kMappedBytes);
    }
    call_driver("cuMemAddressFree", base_, kSize);
  }

  /// Rows that start, or end, just where their memory does.
  [[nodiscard]] csl::AnySpan rows(DType dtype, std::int64_t length, bool at_end) const {
    const int size = csl::size_of(dtype);
    return {mapped(0) + (at_end ? kMappedBytes - length * size : 0),
            dtype,
            {kRows, length},
            {kPitch / size, 1}};
  }

 private:
  static constexpr std::size_t kSize = kRows * kPitch + kMappedBytes;

  [[nodiscard]] char* mapped(std::size_t row) const { return base_ + row * kPitch + kMappedBytes; }

  static void map_on_gpu(char* address) {
    CUmemAllocationProp kind{};
    kind.type = CU_MEM_ALLOCATION_TYPE_PINNED;
    kind.location = {CU_MEM_LOCATION_TYPE_DEVICE, csl::current_device()};
    const CUmemAccessDesc access{kind.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUmemGenericAllocationHandle memory = 0;
    call_driver("cuMemCreate", &memory, kMappedBytes, &kind, 0ULL);
    call_driver("cuMemMap", address, kMappedBytes, std::size_t{0}, memory, 0ULL);
    call_driver("cuMemRelease", memory);
    call_driver("cuMemSetAccess", address, kMappedBytes, &access, std::size_t{1});
    // Loads take whole aligned chunks, and initcheck reports those that hold unwritten bytes.
    csl::check_cuda(cudaMemset(address, 0, kMappedBytes), "cudaMemset");
    csl::check_cuda(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
  }

  bool is_on_gpu_;
  char* base_ = nullptr;
};

}  // namespace

TEST_EVERYWHERE("no load touches the unmapped memory between rows", "[guest]") {
  const DType dtype = GENERATE(DType::u8, DType::f16, DType::f32);
  const Shape shape{kRows, GENERATE(333, 100001)};
  const SparseMemory memory(run);
  const csl::AnySpan sparse = memory.rows(dtype, shape[1], GENERATE(false, true));
  RandomLayouts random(1);
  Elements elements(kRows * shape[1]);
  std::ranges::generate(elements,
                        [&] { return converted(dtype, DType::i64, random.between(0, 100)); });
  const Specimen dense(run, dtype, {shape}, elements);
  run([&](csl::Executor e) { csl::copy(e, sparse, dense); });

  using Op = void (*)(csl::Executor, const csl::AnySpan&, const csl::AnyView&);
  const Op ops[] = {
      csl::copy,
      csl::relu,
      [](auto e, auto& out, auto& x) { csl::add(e, out, x, x); },
      [](auto e, auto& out, auto& x) { csl::evaluate(e, out, csl::Chain(x).mul(0.5).add(x)); },
      [](auto e, auto& out, auto& x) { csl::copy(e, out.reshaped({-1, kRows}), x.transposed()); },
      [](auto e, auto& out, auto& x) {
        csl::concat(e, out, {x.sliced(1, 5), x.sliced(1, 0, 5)}, 1);
      },
      [](auto e, auto& out, auto& x) { csl::pad(e, out, x, {0, 3}, {0, -3}); },
      [](auto e, auto& out, auto& x) { csl::resize_nearest(e, out, x); }};
  for (const Op op : ops) {
    const Specimen from_sparse(run, dtype, {shape});
    const Specimen from_dense(run, dtype, {shape});
    run([&](csl::Executor e) {
      op(e, from_sparse, sparse);
      op(e, from_dense, dense);
    });
    require_equal(from_sparse.elements(), from_dense.elements());
  }
}

}  // namespace test
