#pragma once

// Data movement, for every dtype and bit for bit. Each op here is a view and one copy.

#include "csl/runtime/executor.hpp"
#include "csl/values/tensor_span.hpp"

namespace csl {

/// Between any two layouts of one dtype; `x` broadcasts to the shape of `out`.
void copy(Executor executor, const AnySpan& out, const AnyView& x);

/// Axis `i` of `out` is axis `order[i]` of `x`.
void permute(Executor executor, const AnySpan& out, const AnyView& x, const Dims& order);

/// Swaps two axes.
void transpose(Executor executor, const AnySpan& out, const AnyView& x, Axis a = -2, Axis b = -1);

/// Python's `x[start:stop:step, ...]`, with one value per axis. No `steps` means steps of 1.
void slice(Executor executor, const AnySpan& out, const AnyView& x, const Dims& starts,
           const Dims& stops, const Dims& steps = {});

/// Writes `x` into `out` at one offset per axis, and leaves the rest of `out` alone.
void place(Executor executor, const AnySpan& out, const AnyView& x, const Dims& offsets);

/// The whole of `x`, `repeats[i]` times along each axis `i`: a b a b.
void tile(Executor executor, const AnySpan& out, const AnyView& x, const Dims& repeats);

/// Each element of `x`, `repeats[i]` times along each axis `i`: a a b b.
void repeat(Executor executor, const AnySpan& out, const AnyView& x, const Dims& repeats);

}  // namespace csl
