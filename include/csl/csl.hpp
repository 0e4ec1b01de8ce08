#pragma once

// The views, the runtime and every compiled op. Plain C++17; link csl::csl.

// IWYU pragma: begin_exports
#include "csl/ops/activation.hpp"
#include "csl/ops/capabilities.hpp"
#include "csl/ops/chain.hpp"
#include "csl/ops/concat.hpp"
#include "csl/ops/convert.hpp"
#include "csl/ops/copy.hpp"
#include "csl/ops/eltwise.hpp"
#include "csl/ops/fill.hpp"
#include "csl/ops/indexing.hpp"
#include "csl/ops/logic.hpp"
#include "csl/ops/norm.hpp"
#include "csl/ops/pad.hpp"
#include "csl/ops/pool.hpp"
#include "csl/ops/quantize.hpp"
#include "csl/ops/reduce.hpp"
#include "csl/ops/resize.hpp"
#include "csl/ops/softmax.hpp"
#include "csl/ops/unary.hpp"
#include "csl/runtime/device.hpp"
#include "csl/runtime/event.hpp"
#include "csl/runtime/pointer_checks.hpp"
#include "csl/runtime/stream.hpp"
#include "csl/runtime/tensor.hpp"
// IWYU pragma: end_exports
