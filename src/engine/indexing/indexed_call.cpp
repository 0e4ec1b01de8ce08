// Validates a gather or a scatter, and restates it as a Geometry of three operands with one shape.

#include "engine/indexing/indexed_call.hpp"

#include "csl/engine/core/argument_list.hpp"
#include "engine/elementwise/planners.hpp"

namespace csl::detail {
namespace {

/// The dense tensor's shape, with the strides in elements that spread the table and the indices
/// over it. The table stays at position 0 of the indexed axis, so its stride is 0 on the axes that
/// stand for that one.
struct Spread {
  Dims shape;
  Dims table_strides;
  Dims index_strides;

  void add_axis(std::int64_t extent, std::int64_t in_table, std::int64_t in_indices) {
    shape.push_back(extent);
    table_strides.push_back(in_table);
    index_strides.push_back(in_indices);
  }
};

Spread spread_slices(const char* op, const AnyView& table, const AnyView& indices, int axis) {
  if (table.rank() - 1 + indices.rank() > kMaxRank) {
    fail(ErrorCode::invalid_argument, op, "indices of shape ", indices.shape(), " into shape ",
         table.shape(), " make more than ", kMaxRank, " axes");
  }
  Spread spread;
  for (int a = 0; a < table.rank(); ++a) {
    if (a != axis) {
      spread.add_axis(table.shape()[a], table.strides()[a], 0);
    }
    for (int i = 0; a == axis && i < indices.rank(); ++i) {
      spread.add_axis(indices.shape()[i], 0, indices.strides()[i]);
    }
  }
  return spread;
}

Spread spread_elements(const char* op, const AnyView& table, const AnyView& indices, int axis) {
  bool fits = indices.rank() == table.rank();
  for (int a = 0; fits && a < table.rank(); ++a) {
    fits = a == axis || indices.shape()[a] <= table.shape()[a];
  }
  if (!fits) {
    fail(ErrorCode::shape_mismatch, op, "the indices have shape ", indices.shape(),
         ", which does not fit in the table's ", table.shape(), " apart from axis ", axis);
  }
  Spread spread{indices.shape(), table.strides(), indices.strides()};
  spread.table_strides[axis] = 0;
  return spread;
}

void require_arguments(const IndexedCall& call, Argument dense_name) {
  require_dtype(call.op, dense_name, call.dense.dtype(), {"table"}, call.table.dtype());
  if (call.indices.dtype() != DType::i32 && call.indices.dtype() != DType::i64) {
    fail(ErrorCode::dtype_mismatch, call.op, "the indices are ", call.indices.dtype(),
         ", not i32 or i64");
  }
  if (call.out_of_range.dtype() != DType::i32 || call.out_of_range.size() != 1) {
    fail(ErrorCode::invalid_argument, call.op, "the out-of-range flag must be one i32, not ",
         call.out_of_range.dtype(), " of shape ", call.out_of_range.shape());
  }
}

void require_memory(const IndexedCall& call, Argument dense_name, IndexedOperand written) {
  ArgumentList arguments(call.op, call.executor);
  const auto add = [&](IndexedOperand o, Argument name, const AnyView& view) {
    o == written ? arguments.write(name, operand_of(view)) : arguments.read(name, operand_of(view));
  };
  add(kDense, dense_name, call.dense);
  // An empty table is never touched, as every index is outside it.
  if (!call.table.empty()) {
    add(kTable, {"table"}, call.table);
  }
  add(kIndices, {"index tensor"}, call.indices);
  arguments.write({"out-of-range flag"}, operand_of(call.out_of_range));
}

}  // namespace

std::optional<IndexedCall::Work> IndexedCall::validate(IndexedOperand written) const {
  const Argument dense_name{written == kDense ? "output" : "update tensor"};
  require_arguments(*this, dense_name);
  const int along = resolve_axis(op, axis, table.rank());
  const Spread spread =
      (form == Form::slices ? spread_slices : spread_elements)(op, table, indices, along);
  if (written == kDense) {
    require_output_shape(op, dense.shape(), spread.shape);
  } else if (!broadcasts_to(dense.shape(), spread.shape)) {
    fail(ErrorCode::shape_mismatch, op, "the updates have shape ", dense.shape(),
         ", which does not broadcast to ", spread.shape);
  }
  const AnyView broadcast_dense = dense.with({broadcast_layout(op, dense.layout(), spread.shape)});
  if (broadcast_dense.empty()) {
    return std::nullopt;
  }
  require_memory(*this, dense_name, written);

  const Layout in_table(spread.shape, spread.table_strides);
  const Layout in_indices(spread.shape, spread.index_strides);
  std::array operands{operand_of(broadcast_dense), operand_of(table), operand_of(indices)};
  operands[kTable].layout = &in_table;
  operands[kIndices].layout = &in_indices;
  Work work{Geometry(operands),
            {table.shape()[along], operand_of(table).stride(along, table.rank()),
             static_cast<std::int32_t*>(out_of_range.data())}};
  // Neighbouring elements that share an index can move as one. The indexed axis is not in the
  // geometry, so the alignment of its stride is a further limit.
  if (work.geometry.stride(kIndices, 0) == 0) {
    work.geometry.vectorise(alignment_of(work.axis.stride, kChunkBytes), kIndices);
  }
  return work;
}

}  // namespace csl::detail
