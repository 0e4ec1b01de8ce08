#pragma once

#include "csl/csl.hpp"

/// What a shared object with its own copy of csl hands out.
struct Plugin {
  using Op = void (*)(csl::Executor, const csl::AnySpan&, const csl::AnyView&);

  Op relu;
  Op transform_relu;  ///< For floats, on a stream.
  csl::Capabilities (*capabilities)(int);
  bool (*has_dtype)(csl::DType);
};

extern "C" const Plugin* get_plugin();
