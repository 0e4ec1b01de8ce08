#include "support/specimen.hpp"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

#include <algorithm>
#include <cstring>
#include <numeric>

namespace test {
namespace {

constexpr unsigned char kPoison = 0xA5;
constexpr std::int64_t kGuardBytes = 256;

bool is_poison(const std::vector<unsigned char>& bytes) {
  return bytes == std::vector<unsigned char>(bytes.size(), kPoison);
}

}  // namespace

Specimen::Specimen(const Runner& run, DType dtype, const Placement& placement)
    : Specimen(run, dtype, placement, kGuardBytes, {}) {}

Specimen::Specimen(const Runner& run, DType dtype, const Placement& placement,
                   const Elements& elements)
    : Specimen(run, dtype, placement, 0, elements) {
  REQUIRE(elements.size() == byte_offsets_.size());
}

Specimen::Specimen(const Runner& run, DType dtype, const Placement& placement, std::int64_t guard,
                   const Elements& elements) {
  const std::int64_t size = csl::size_of(dtype);
  const csl::Dims strides =
      placement.strides.empty() ? csl::Layout(placement.shape).strides() : placement.strides;
  std::int64_t lowest = 0;
  std::int64_t highest = 0;
  for_each_index(placement.shape, [&](const Shape& index) {
    byte_offsets_.push_back(size *
                            std::inner_product(index.begin(), index.end(), strides.begin(), 0L));
    lowest = std::min(lowest, byte_offsets_.back());
    highest = std::max(highest, byte_offsets_.back());
  });
  const std::int64_t first = guard + placement.offset * size - lowest;
  std::vector<unsigned char> bytes(first + highest + size + guard, kPoison);
  for (std::size_t i = 0; i < byte_offsets_.size(); ++i) {
    byte_offsets_[i] += first;
    if (i < elements.size()) {
      std::memcpy(&bytes[byte_offsets_[i]], &elements[i], size);
    }
  }
  memory_ = csl::Buffer(run.executor(), bytes.size());
  memory_.upload(bytes.data());
  span_ = {static_cast<char*>(memory_.data()) + first, dtype, placement.shape, strides};
  forbid_gaps(true);
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): not under the sanitizer.
void Specimen::forbid_gaps([[maybe_unused]] bool forbids) const {
#ifdef __SANITIZE_ADDRESS__
  if (memory_.executor().is_stream()) {
    return;
  }
  constexpr std::size_t kChunk = 16;
  char* const bytes = static_cast<char*>(memory_.data());
  ASAN_POISON_MEMORY_REGION(bytes, memory_.size());
  ASAN_UNPOISON_MEMORY_REGION(bytes, forbids ? 0 : memory_.size());
  for (const std::int64_t offset : byte_offsets_) {
    const std::size_t chunk = offset / kChunk * kChunk;
    ASAN_UNPOISON_MEMORY_REGION(bytes + chunk, std::min(kChunk, memory_.size() - chunk));
  }
#endif
}

Specimen Specimen::of(const Runner& run, DType dtype, const Placement& placement,
                      const std::vector<double>& values) {
  Elements elements(values.size());
  std::ranges::transform(values, elements.begin(),
                         [&](double value) { return encode(dtype, value); });
  return {run, dtype, placement, elements};
}

std::vector<unsigned char> Specimen::download() const {
  std::vector<unsigned char> bytes(memory_.size());
  forbid_gaps(false);
  memory_.download(bytes.data());
  forbid_gaps(true);
  return bytes;
}

Elements Specimen::elements() const {
  std::vector<unsigned char> bytes = download();
  Elements elements(byte_offsets_.size());
  for (std::size_t i = 0; i < elements.size(); ++i) {
    std::memcpy(&elements[i], &bytes[byte_offsets_[i]], span_.element_size());
  }
  for (const std::int64_t offset : byte_offsets_) {
    std::memset(&bytes[offset], kPoison, span_.element_size());
  }
  const bool nothing_written_outside = is_poison(bytes);
  REQUIRE(nothing_written_outside);
  return elements;
}

std::vector<double> Specimen::values() const {
  std::vector<double> values;
  for (const std::uint64_t bits : elements()) {
    values.push_back(decode(span_.dtype(), bits));
  }
  return values;
}

bool Specimen::untouched() const { return is_poison(download()); }

Elements counting(std::int64_t count, std::uint64_t first) {
  Elements elements(count);
  std::ranges::iota(elements, first);
  return elements;
}

void require_equal(const Elements& actual, const Elements& expected) {
  REQUIRE(actual.size() == expected.size());
  const auto [got, want] = std::mismatch(actual.begin(), actual.end(), expected.begin());
  if (got != actual.end()) {
    FAIL("element " << got - actual.begin() << " is " << *got << ", not " << *want);
  }
}

}  // namespace test
