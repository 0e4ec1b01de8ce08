#include "engine/row_chain/chain_call.hpp"

#include <algorithm>
#include <cmath>

#include "csl/engine/core/argument_list.hpp"
#include "engine/core/arguments.hpp"

namespace csl::detail {
namespace {

using Op = Chain::Op;
using std::int64_t;

bool is_mask(Op op) { return op == Op::mask_lengths || op == Op::mask_causal; }

/// The most reductions that a step makes in RowSteps, those of its rare second path included.
int count_reductions(Op op) {
  switch (op) {  // clang-format off
    case Op::layer_norm: case Op::group_norm: return 5;
    case Op::rms_norm: return 3;
    case Op::dynamic_scale: case Op::reduce_max: case Op::reduce_min: case Op::reduce_prod: return 1;
    default: return op >= Op::softmax ? 2 : 0;
  }  // clang-format on
}

/// The axes that a row step works over, in a shape of this rank.
AxisSet axes_of(const char* op, const Chain::Step& step, int rank) {
  const auto given = saturated<int64_t>(step.parameters[1]);
  if (step.op >= Op::reduce_sum) {
    Dims axes;
    for (int axis = -kMaxRank; axis < kMaxRank; ++axis) {
      if ((given >> (kMaxRank + axis) & 1) != 0) {
        axes.push_back(axis);
      }
    }
    return resolve_axes(op, axes, rank);
  }
  switch (step.op) {  // clang-format off
    case Op::rms_norm: case Op::layer_norm: return trailing_axes(op, given, rank);
    case Op::group_norm: return trailing_axes(op, 1, rank);
    case Op::softmax: case Op::log_softmax: return resolve_axes(op, {given}, rank);
    default: return trailing_axes(op, -1, rank);
  }  // clang-format on
}

}  // namespace

ChainCall::ChainCall(const char* name, Executor executor, const AnySpan& out, const Chain& steps)
    : ChainWork(name), chain(steps), out_(out) {
  output = static_cast<int>(steps.inputs().size());
  assign_roles();
  find_shape();
  find_row_axes();
  place_tensors();
  for (const Chain::Step& step : chain.steps()) {
    if (step.op == Op::rope || is_mask(step.op)) {
      place_lookup(step);
    }
  }
  for (const Chain::Step& step : chain.steps()) {
    if (step.op == Op::dynamic_scale) {
      place_scales(step);
    }
  }
  has_work = !out.empty();
  if (has_work) {
    require_memory(executor);
  }
  if (channel_groups_ > 0) {
    split_axis(1, channel_groups_);
    row_axes = trailing_axes(op, 2, shape.size());
  }
  arithmetic = choose_row_arithmetic(op, out.dtype(), chain, row_length());
  value_bytes = arithmetic.kind == Arithmetic::f32 ? 4 : 8;
}

void ChainCall::assign_roles() {
  const auto assign = [&](int t, Role role) { tensors[t] = Tensor::of(view(t), role, reduces_); };
  assign(0, Role::input);
  int depth = 0;
  bool needs_masked_elements = false;
  for (const Chain::Step& step : chain.steps()) {
    const bool is_row_step = step.op > Op::store;
    if (is_row_step && reduces_) {
      refuse("a row step follows a reduction; evaluate that part as a second chain");
    }
    if (is_mask(step.op)) {
      lookup.skips_loads = depth == 0 && !needs_masked_elements;
    } else if (step.input > 0) {
      lookup.skips_loads = lookup.skips_loads && writes(step.op);
    }
    if (step.input > 0) {
      switch (step.op) {  // clang-format off
        case Op::store: assign(step.input, Role::output); break;
        case Op::dynamic_scale: assign(step.input, Role::scales); break;
        case Op::rope: assign(step.input, Role::table); assign(step.input + 1, Role::lookup); break;
        default: assign(step.input, is_mask(step.op) ? Role::lookup : Role::input);
      }  // clang-format on
    }
    depth += stack_change(step);
    saved_values = std::max(saved_values, depth);
    needs_masked_elements = needs_masked_elements || step.op >= Op::store;
    needs_positions = needs_positions || (is_row_step && step.op < Op::rms_norm);
    row_steps += is_row_step ? 1 : 0;
    reductions += count_reductions(step.op);
    reduces_ = reduces_ || (step.op >= Op::reduce_sum && depth == 0);
  }
  assign(output, Role::output);
  count = output + 1;
}

void ChainCall::find_shape() {
  shape = reduces_ ? Dims() : out_.shape();
  for (int t = 0; reduces_ && t < count; ++t) {
    if (tensors[t].is_reduced || tensors[t].role > Role::output) {
      continue;
    }
    // Where the extents disagree, place_tensors() names the tensor.
    const Dims& own = chain.inputs()[t].shape();
    while (shape.size() < own.size()) {
      shape.insert(0, 1);
    }
    for (int axis = 1; axis <= own.size(); ++axis) {
      int64_t& extent = shape[shape.size() - axis];
      extent = extent == 1 ? own[own.size() - axis] : extent;
    }
  }
  static_cast<void>(Layout(shape, op, "the value before the reduction"));
}

void ChainCall::find_row_axes() {
  bool is_first = true;
  for (const Chain::Step& step : chain.steps()) {
    if (step.op <= Op::store) {
      continue;
    }
    if (step.op >= Op::rms_norm && step.op <= Op::group_norm) {
      require_not_negative(op, "epsilon", saturated<double>(step.parameters[0]));
    }
    const AxisSet axes = axes_of(op, step, shape.size());
    int64_t groups = 0;
    if (step.op == Op::group_norm) {
      groups = saturated<int64_t>(step.parameters[1]);
      if (groups < 1 || shape[1] % groups != 0) {
        fail(ErrorCode::invalid_argument, op, "the channels of shape ", shape,
             " do not divide into ", groups, " groups");
      }
    }
    if (!is_first && (axes != row_axes || groups != channel_groups_)) {
      refuse("the row steps work over different axes of shape ", shape,
             "; evaluate them as separate chains");
    }
    row_axes = axes;
    channel_groups_ = groups;
    is_first = false;
  }
}

void ChainCall::place_tensors() {
  const bool drops_axes = reduces_ && out_.rank() != shape.size();
  Dims reduced;
  for (int axis = 0; reduces_ && axis < shape.size(); ++axis) {
    if (!drops_axes || !row_axes[axis]) {
      reduced.push_back(row_axes[axis] ? 1 : shape[axis]);
    }
  }
  if (reduces_) {
    require_output_shape(op, out_.shape(), reduced);
  }
  for (int t = 0; t < count; ++t) {
    Tensor& tensor = tensors[t];
    if (tensor.role > Role::output) {
      continue;
    }
    const Layout& layout = view(t).layout();
    const Dims& whole = tensor.is_reduced ? reduced : shape;
    if (tensor.role == Role::output ? layout.shape() != whole
                                    : !broadcasts_to(layout.shape(), whole)) {
      fail(ErrorCode::shape_mismatch, op, name(t), " has shape ", layout.shape(),
           ", which does not suit the value's ", whole);
    }
    for (int axis = 0, own = 0; axis < shape.size(); ++axis) {
      if (!(tensor.is_reduced && drops_axes && row_axes[axis])) {
        tensor.strides[axis] = broadcast_stride(layout, own++, whole.size()) * tensor.element_size;
      }
    }
  }
}

void ChainCall::place_lookup(const Chain::Step& step) {
  if (lookup.use != RowLookup::Use::none) {
    refuse("a chain can have only one step that is rope or a mask");
  }
  const bool is_rope = step.op == Op::rope;
  const int rank = shape.size();
  lookup.use = is_rope ? RowLookup::Use::position : RowLookup::Use::length;
  lookup.has_tensor = step.input > 0;
  lookup.is_causal = step.op == Op::mask_causal;
  if (lookup.has_tensor) {
    const char* const what = is_rope ? "positions" : "lengths";
    const int t = step.input + (is_rope ? 1 : 0);
    const AnyView& numbers = view(t);
    require_index_dtype(op, what, numbers.dtype(), 0);
    for (int axis = 0; axis < numbers.rank(); ++axis) {
      const int64_t extent = numbers.shape()[axis];
      if (axis >= rank || (extent != 1 && (axis == rank - 1 || extent != shape[axis]))) {
        fail(ErrorCode::shape_mismatch, op, "the ", what, " have shape ", numbers.shape(),
             ", which does not suit the first axes of the value's ", shape);
      }
      tensors[t].strides[axis] = extent == 1 ? 0 : numbers.strides()[axis] * numbers.element_size();
    }
  }
  if (lookup.is_causal) {
    const int queries = resolve_axis(op, -2, rank);
    if (shape[queries] > INT32_MAX) {
      refuse("a causal mask takes fewer than 2^31 queries, not ", shape[queries]);
    }
    lookup.limit = u32(shape[queries]);
    tensors[count] = {Role::query, false, DType::u8, 1, 0, {}, 0};
    tensors[count++].strides[queries] = 1;
  } else if (is_rope) {
    place_table(view(step.input));
    tensors[step.input].own_stride =
        view(step.input).strides()[1] * view(step.input).element_size();
  }
}

void ChainCall::place_table(const AnyView& table) {
  const int64_t head = shape[shape.size() - 1];
  dispatch(op, FloatTypes{}, table.dtype(), [](auto /*tag*/) {}, "table of rope");
  if (table.rank() != 2 || table.empty() || table.shape()[0] > INT32_MAX ||
      table.shape()[1] % 2 != 0 || table.shape()[1] > head) {
    fail(ErrorCode::shape_mismatch, op, "the table of rope has shape ", table.shape(),
         ", but needs a row for each position, of an even length up to ", head);
  }
  if (std::abs(table.strides()[1]) * table.element_size() > INT32_MAX) {
    refuse("the elements in a row of rope's table lie 2 GiB apart");
  }
  lookup.limit = u32(table.shape()[0]);
  lookup.pairs = u32(table.shape()[1] / 2);
  lookup.row_stride = table.strides()[0] * table.element_size();
}

void ChainCall::place_scales(const Chain::Step& step) {
  const AnyView& scales = chain.inputs()[step.input];
  if (scales.dtype() != DType::f32) {
    fail(ErrorCode::dtype_mismatch, op, "the scales are ", scales.dtype(), ", not f32");
  }
  const auto limit = saturated<double>(step.parameters[0]);
  if (std::isnan(limit) || limit < 1 || limit > 0x1p64) {
    fail(ErrorCode::invalid_argument, op, "the limit of dynamic_scale must be from 1 to 2^64, not ",
         limit);
  }
  const int last = shape.size() - 1;
  const int64_t groups = scales.rank() == shape.size() ? scales.shape()[last] : 0;
  if (groups == 0 || shape[last] % groups != 0 ||
      !std::equal(shape.begin(), shape.end() - 1, scales.shape().begin())) {
    fail(ErrorCode::shape_mismatch, op, "the scales have shape ", scales.shape(),
         ", but need the value's ", shape, " with the last extent a number of groups");
  }
  Tensor& tensor = tensors[step.input];
  tensor.own_stride = scales.strides()[last] * tensor.element_size;
  for (int axis = 0; axis < last; ++axis) {
    tensor.strides[axis] = scales.strides()[axis] * tensor.element_size;
  }
  if (groups > 1 && row_steps == 1) {
    // With no other row step, each group can be a row.
    split_axis(last, groups);
    row_axes = trailing_axes(op, -1, shape.size());
    tensor.strides[last] = tensor.own_stride;
  } else if (groups > 1) {
    const int64_t length = shape[last] / groups;
    if (length < kChainLanes || length > kChainLanes * kWarpThreads ||
        length != power_of_two_from(length) ||
        std::abs(scales.strides()[last]) * groups > INT32_MAX / 4) {
      refuse(
          "beside another row step, the groups of dynamic_scale must have 8, 16, 32, 64, 128 or "
          "256 elements, not ",
          length, "; evaluate it as a second chain");
    }
    group_packs = std::max(group_packs, static_cast<int>(length / kChainLanes));
  }
}

void ChainCall::require_memory(Executor executor) const {
  ArgumentList arguments(op, executor);
  // A reduced tensor is compared with the others as if it had kept its axes, so that it cannot be
  // taken for the very same view as a tensor before the reduction.
  Layout kept[kMaxChainTensors];
  for (int t = 0; t <= output; ++t) {
    const Tensor& tensor = tensors[t];
    const AnyView& given = view(t);
    if (given.empty()) {
      continue;
    }
    Operand operand = operand_of(given);
    if (tensor.is_reduced) {
      Dims extents = shape;
      Dims strides = shape;
      for (int axis = 0; axis < shape.size(); ++axis) {
        strides[axis] = tensor.strides[axis] / tensor.element_size;
        extents[axis] = row_axes[axis] ? 1 : shape[axis];
      }
      kept[t] = Layout(extents, strides);
      operand.layout = &kept[t];
    }
    const bool may_be_in_place = tensor.role <= Role::output;
    tensor.role == Role::output || tensor.role == Role::scales
        ? arguments.write(name(t), operand, may_be_in_place)
        : arguments.read(name(t), operand, may_be_in_place);
  }
}

void ChainCall::split_axis(int axis, int64_t groups) {
  require_spare_axis(op, shape);
  const int64_t inner = shape[axis] / groups;
  for (int t = 0; t < count; ++t) {
    int64_t* const strides = tensors[t].strides;
    std::copy_backward(strides + axis, strides + shape.size(), strides + shape.size() + 1);
    strides[axis] *= inner;
  }
  shape[axis] = inner;
  shape.insert(axis, groups);
}

}  // namespace csl::detail
