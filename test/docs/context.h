#pragma once

// The names that code in the docs may use without declaring them.

#ifndef __cplusplus

#include <csl/csl.h>
#include <stdio.h>

#define DOC_FUNCTION(name) \
  void name(csl_stream stream, void* pointer, DLTensor out, DLTensor x, DLTensor bias)

#else

#include <csl/csl.hpp>
#include <iostream>
#include <vector>

struct Context {
  csl::Stream stream;
  csl::Executor e;
  csl::TensorSpan<float> out, normed, hidden, lengths, scales, total, embeddings, indices;
  csl::TensorView<float> x, y, weight, bias, residual, attention, scale, shift, mean, slope, table;
  csl::TensorView<float> a, b;
  csl::TensorView<std::uint8_t> image;
  csl::TensorView<std::int64_t> tokens;
  csl::Dims order, offsets, before, after;
  csl::PoolWindow window;
  std::vector<float> values;
  float *pointer, *pixels;
  __half *address, *from, value;
  double alpha, beta, lo, hi, exponent, epsilon;
  int axis, batch, width, count, n, k, step;
};

#define DOC_FUNCTION(name) \
  struct name : Context {  \
    void run();            \
  };                       \
  void name::run()

#endif
