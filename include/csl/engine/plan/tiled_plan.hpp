#pragma once

// The plan for inputs that run along other axes than the output.
//
// A block copies each input's part of a tile to an *image* in shared memory, then gathers the
// output's packs from the images. An image is the input with its large strides shrunk, but kept
// equal modulo 16 bytes. So aligned chunks of the input are aligned chunks of the image whatever
// the alignment of its rows, and an element's place in the image stays a plain IndexMap.
//
// All tiles have one shape: the last along an axis is moved back until it fits, and does not write
// what belongs to its neighbour.

#include <cstddef>
#include <cstdint>
#include <string>

#include "csl/engine/plan/index_map.hpp"
#include "csl/engine/plan/tile_shape.hpp"
#include "csl/engine/plan/tile_walk.hpp"
#include "csl/runtime/dry_run.hpp"

namespace csl::detail {

using TileMap = IndexMap<SmallDivisor, kMaxTileAxes - 1>;

/// How one input is copied to its image, and read from there.
struct TileInput {
  Region region;
  std::uint32_t image_begin;
  std::uint32_t swizzle_shift;

  std::uint32_t row_bytes;
  std::uint32_t image_step;  ///< The step of `walk` in the image.
  std::uint32_t gather_step;  ///< The step of the output's walk in the image.
  TileWalk walk;
  TileMap row_in_memory;  ///< From the tile's lowest address.
  TileMap row_in_image;

  TileMap output_row_in_image;
  TileMap output_column_in_image;

  /// Where an offset of the image lies in shared memory. The chunks of each line are shuffled by
  /// higher bits of the offset, so that threads a large power of two apart use different banks.
  [[nodiscard]] CSL_INLINE std::uint32_t swizzled(std::uint32_t offset) const {
    return offset ^ (offset >> swizzle_shift & (kLineBytes - kChunkBytes));
  }
};

/// An axis along which there are several tiles.
template <std::size_t N>
struct GridAxis {
  FastDivisor tiles;
  std::uint32_t step;
  std::uint32_t last_start;
  std::uint32_t columns_per_index;  ///< Not 0 on the axis that ends the output's rows.
  std::uint32_t rows_per_index;     ///< Not 0 on the slowest axis that counts the output's rows.
  std::uint32_t stride[N];
};

template <std::size_t N>
struct TiledPlan {
  static constexpr Kernel kKernel = Kernel::tiled;

  std::uint32_t blocks;
  std::uint32_t shared_bytes;

  char* out;
  std::int32_t row_length;
  std::uint32_t boundary_mask;  ///< Tiles hand a row over at offsets with these bits clear.
  TileWalk walk;
  TileMap row_in_output;

  std::uint32_t origin[N];  ///< Offset of the first tile's lowest address.
  int grid_rank;
  TileInput inputs[N - 1];
  GridAxis<N> grid[kMaxRank];

  [[nodiscard]] std::string describe() const {
    std::string words = text("output in runs of ", row_length, " (", walk.starts, "x", walk.steps, ")");
    for (std::size_t i = 0; i + 1 < N; ++i) {
      words += text("; input ", i, " in runs of ", inputs[i].row_bytes, " B (", inputs[i].walk.starts, "x", inputs[i].walk.steps, ")");
    }
    return text(words, "; ", shared_bytes, " B of shared memory");
  }
};

/// Fills in a TiledPlan for one tile shape.
template <std::size_t N>
class TilePlanner {
 public:
  TilePlanner(const Geometry<N>& geometry, int lanes, std::int64_t max_elements, TiledPlan<N>& plan)
      : geometry_(geometry),
        lanes_(lanes),
        shape_(geometry, max_elements),
        out_run_(shape_.run(0)),
        plan_(plan) {}

  /// Returns false if the shape cannot serve.
  bool build() {
    if (out_run_.bytes < lanes_ * geometry_.element_size[0]) {
      return false;
    }
    order_output_rows();
    if (!plan_grid()) {
      return false;
    }
    plan_output();
    std::int64_t shared_bytes = 0;
    for (std::size_t o = 1; o < N; ++o) {
      shared_bytes += plan_input(o, shared_bytes);
    }
    plan_.shared_bytes = static_cast<std::uint32_t>(shared_bytes);
    return shared_bytes <= kMaxSharedBytes;
  }

 private:
  static std::uint32_t u32(std::int64_t value) { return static_cast<std::uint32_t>(value); }

  [[nodiscard]] std::int64_t stride(std::size_t o, int a) const {
    return geometry_.axes[a].stride[o];
  }

  /// The output's rows go in the order of the inputs' memory, and a cut axis goes last.
  void order_output_rows() {
    constexpr std::int64_t kFar = std::int64_t{1} << 32;
    for (int a = 0; a < geometry_.rank; ++a) {
      if (shape_[a] > 1 && !out_run_.spans(a)) {
        std::int64_t nearest = kFar - 1;
        for (std::size_t o = 1; o < N; ++o) {
          nearest = stride(o, a) == 0 ? nearest : lesser(nearest, std::abs(stride(o, a)));
        }
        out_rows_.add(a, nearest + (shape_.cuts(a) ? kFar : 0));
      }
    }
  }

  /// The power of two, up to `cap`, that divides the distance between any two rows of any tiles.
  [[nodiscard]] std::int64_t row_alignment(std::size_t o, const TileRun& run,
                                           std::int64_t cap) const {
    for (int a = 0; a < geometry_.rank; ++a) {
      if (!run.spans(a)) {
        cap = alignment_of(stride(o, a), cap);
      } else if (shape_.cuts(a)) {
        cap = alignment_of(stride(o, a) * (geometry_.axes[a].extent - shape_[a]), cap);
        cap = alignment_of(stride(o, a) * steps_[a], cap);
      }
    }
    return cap;
  }

  /// Where output rows start anywhere, tiles overlap by a sector and hand each row over on a sector
  /// boundary: two blocks that each write part of a sector cost more than reading a little twice.
  void overlap_tiles_if_misaligned() {
    const int a = out_run_.open_axis;
    plan_.boundary_mask = 0;
    if (a < 0 || tuning::kHalo == 0) {
      return;
    }
    std::int64_t alignment = alignment_of(geometry_.address[0], kSectorBytes);
    for (int b = a + 1; b < geometry_.rank; ++b) {
      alignment = alignment_of(stride(0, b), alignment);
    }
    const std::int64_t granule = kSectorBytes / alignment_of(stride(0, a), kSectorBytes);
    const std::int64_t step = (shape_[a] - ceil_div<std::int64_t>(kSectorBytes, stride(0, a))) / granule * granule;
    if (alignment < (tuning::kHalo == 1 ? kSectorBytes : kChunkBytes) && 4 * step >= 3 * shape_[a]) {
      steps_[a] = step;
      plan_.boundary_mask = kSectorBytes - 1;
    }
  }

  [[nodiscard]] AxisOrder grid_order() const {
    AxisOrder order;
    for (int a = 0; a < geometry_.rank; ++a) {
      if (shape_.cuts(a)) {
        std::int64_t key = stride(0, a) * shape_[a];
        for (std::size_t o = 1; o < N && tuning::kGridOrder > 0; ++o) {
          const std::int64_t distance = std::abs(stride(o, a)) * shape_[a];
          key = distance == 0 ? key : tuning::kGridOrder == 1 ? lesser(key, distance) : tuning::kGridOrder == 2 ? distance : lesser(key, distance / 4);
        }
        order.add(a, key);
      }
    }
    return order;
  }

  bool plan_grid() {
    std::int64_t rows_per_index[kMaxRank] = {};
    std::int64_t rows = 1;
    bool writes_twice = false;
    for (const int a : out_rows_) {
      const bool slowest = a == *(out_rows_.end() - 1);
      rows_per_index[a] = slowest ? rows : 0;
      writes_twice = writes_twice || (!slowest && geometry_.axes[a].extent % shape_[a] != 0);
      rows *= shape_[a];
    }
    rows_ = rows;
    for (int a = 0; a < geometry_.rank; ++a) {
      steps_[a] = shape_[a];
    }
    overlap_tiles_if_misaligned();

    plan_.blocks = 1;
    plan_.grid_rank = 0;
    for (const int a : grid_order()) {
      const std::int64_t last_start = geometry_.axes[a].extent - shape_[a];
      GridAxis<N>& axis = plan_.grid[plan_.grid_rank++];
      axis.tiles = FastDivisor(u32(ceil_div(last_start, steps_[a]) + 1));
      axis.step = u32(steps_[a]);
      axis.last_start = u32(last_start);
      axis.columns_per_index =
          a == out_run_.open_axis ? u32(stride(0, a) / geometry_.element_size[0]) : 0;
      axis.rows_per_index = u32(rows_per_index[a]);
      for (std::size_t o = 0; o < N; ++o) {
        axis.stride[o] = u32(stride(o, a));
      }
      plan_.blocks *= axis.tiles.value();
    }
    // Only the slowest row axis is masked. Writing a value twice is harmless, except in place.
    bool in_place = false;
    for (std::size_t o = 1; o < N; ++o) {
      in_place = in_place || geometry_.address[o] == geometry_.address[0];
    }
    return !(writes_twice && in_place);
  }

  void plan_output() {
    const Region region = region_of(geometry_.bytes(0));
    plan_.out = region.base;
    plan_.origin[0] = region.begin;
    plan_.row_length = static_cast<std::int32_t>(out_run_.bytes / geometry_.element_size[0]);
    MapBuilder row_in_output(plan_.row_in_output);
    for (const int a : out_rows_) {
      row_in_output.add_axis(shape_[a], stride(0, a));
    }

    // A tile that is moved back starts late in its row, so only the rows' own alignment counts.
    const std::int64_t pack_bytes = lanes_ * geometry_.element_size[0];
    std::int64_t alignment = alignment_of(region.begin, pack_bytes);
    for (int a = 0; a < geometry_.rank; ++a) {
      if (!out_run_.spans(a) || shape_.cuts(a)) {
        alignment = alignment_of(stride(0, a) * (out_run_.spans(a) ? steps_[a] : 1), alignment);
      }
    }
    const std::int64_t longest_lead = plan_.boundary_mask != 0 ? 0 : pack_bytes - alignment;

    // A group fills a line of global memory, while neighbouring rows tend to share words of an image.
    TileWalkChooser chooser(rows_, ceil_div(longest_lead + out_run_.bytes, pack_bytes), pack_bytes,
                            tuning::kGroupBytes / pack_bytes);
    for (const int a : out_rows_) {
      chooser.offer_across(a, shape_[a], stride(0, a),
                           greater<std::int64_t>(pack_bytes, plan_.boundary_mask + 1));
    }
    int slowest = 0;
    for (int a = 0; out_run_.spans(a); ++a) {
      slowest = shape_[a] > 1 ? a : slowest;
    }
    chooser.offer_along(slowest, stride(0, slowest));
    plan_.walk = chooser.walk();
    walk_axis_ = chooser.axis();
    walk_step_ = chooser.step();
  }

  /// Returns the size of the image.
  std::int64_t plan_input(std::size_t o, std::int64_t image_begin) {
    TileInput& input = plan_.inputs[o - 1];
    const TileRun run = shape_.run(o);
    input.region = region_of(geometry_.bytes(o));
    std::int64_t lowest = input.region.offset_of(geometry_.address[o]);
    for (int a = 0; a < geometry_.rank; ++a) {
      lowest += lesser<std::int64_t>(stride(o, a), 0) * (shape_[a] - 1);
    }
    const std::int64_t alignment = alignment_of(lowest, row_alignment(o, run, kChunkBytes));
    const std::int64_t padded_row = round_up(run.bytes, alignment) + kChunkBytes - alignment;

    const auto counts_rows = [&](int a) {
      return !run.spans(a) && stride(o, a) != 0 && shape_[a] > 1;
    };
    std::int64_t image_strides[kMaxRank];
    std::int64_t first_element = 0;
    std::int64_t size = padded_row;
    std::int64_t rows = 1;
    MapBuilder row_in_memory(input.row_in_memory);
    MapBuilder row_in_image(input.row_in_image);
    for (int a = 0; a < geometry_.rank; ++a) {
      std::int64_t distance = std::abs(stride(o, a));
      if (counts_rows(a)) {
        row_in_memory.add_axis(shape_[a], distance);
        distance = size + ((distance - size) & (kChunkBytes - 1));
        row_in_image.add_axis(shape_[a], distance);
        size = distance * shape_[a];
        rows *= shape_[a];
      }
      image_strides[a] = stride(o, a) < 0 ? -distance : distance;
      first_element += stride(o, a) < 0 ? distance * (shape_[a] - 1) : 0;
    }

    MapBuilder output_row(input.output_row_in_image, first_element);
    for (const int a : out_rows_) {
      output_row.add_axis(shape_[a], image_strides[a]);
    }
    MapBuilder output_column(input.output_column_in_image);
    for (int a = 0; out_run_.spans(a); ++a) {
      output_column.add_axis(shape_[a], image_strides[a]);
    }

    plan_.origin[o] = u32(lowest);
    input.image_begin = u32(image_begin);
    input.row_bytes = u32(run.bytes);
    input.gather_step = u32(walk_step_ * image_strides[walk_axis_]);
    const std::int64_t row_chunks = ceil_div(padded_row, kChunkBytes);
    TileWalkChooser chooser(rows, row_chunks, kChunkBytes, lesser<std::int64_t>(row_chunks, kWarpThreads));
    for (int a = 0; a < geometry_.rank; ++a) {
      if (counts_rows(a)) {
        chooser.offer_across(a, shape_[a], std::abs(stride(o, a)), kChunkBytes);
      }
    }
    chooser.offer_along(-1, kChunkBytes);
    input.walk = chooser.walk();
    input.image_step = chooser.axis() < 0
                           ? input.walk.byte_step
                           : u32(chooser.step() * std::abs(image_strides[chooser.axis()]));
    choose_swizzle(input);
    return round_up(size + kChunkBytes - alignment, kLineBytes);
  }

  /// Takes the shift that spreads the first eight packs over the most banks.
  void choose_swizzle(TileInput& input) const {
    constexpr int kThreads = kLineBytes / kChunkBytes;
    std::uint32_t offsets[kThreads];
    for (std::uint32_t thread = 0; thread < kThreads; ++thread) {
      const TileWalk::Start start = plan_.walk.start(thread);
      const std::uint32_t column = lesser<std::uint32_t>(start.pack * lanes_, plan_.row_length - 1);
      offsets[thread] = input.output_row_in_image(start.row) + input.output_column_in_image(column);
    }
    std::uint32_t best_shift = 0;
    int best_spread = 0;
    // From no shuffle at all (16), down to one by the line's own number (3).
    for (const std::uint32_t shift : {16, 3, 4, 5, 6, 7, 8, 9}) {
      input.swizzle_shift = shift;
      unsigned banks = 0;
      int spread = 0;
      for (const std::uint32_t offset : offsets) {
        const unsigned bank = 1U << (input.swizzled(offset) % kLineBytes / kChunkBytes);
        spread += (banks & bank) == 0 ? 1 : 0;
        banks |= bank;
      }
      if (spread > best_spread) {
        best_spread = spread;
        best_shift = shift;
      }
    }
    input.swizzle_shift = best_shift;
  }

  const Geometry<N>& geometry_;
  int lanes_;
  TileShape<N> shape_;
  TileRun out_run_;
  AxisOrder out_rows_;
  std::int64_t rows_ = 1;
  std::int64_t steps_[kMaxRank];
  int walk_axis_ = 0;
  std::int64_t walk_step_ = 0;
  TiledPlan<N>& plan_;
};

}  // namespace csl::detail
