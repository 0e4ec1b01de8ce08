#include "csl/interop/dlpack.hpp"

#include <catch2/catch_test_macros.hpp>
#include <vector>

#include "support/errors.hpp"

using csl::DType;
using csl::ErrorCode;

TEST_CASE("a view goes to DLPack and back", "[interop]") {
  float values[24] = {};
  const auto view = csl::TensorSpan<float>(values, {2, 3, 4}).flipped(1).transposed(0, 2);
  std::vector<csl::DLPackView> copies(1, csl::DLPackView(view, {kDLCUDA, 2}));
  const DLTensor& tensor = copies[0];
  CHECK(tensor.device.device_id == 2);
  CHECK(tensor.strides[1] == -4);

  const csl::AnySpan back = csl::view_of(tensor);
  CHECK(back.data() == values + 8);
  CHECK(back.dtype() == DType::f32);
  CHECK(back.shape() == view.shape());
  CHECK(back.strides() == view.strides());
}

TEST_CASE("a DLTensor may have an offset, and no strides", "[interop]") {
  std::int32_t values[8] = {};
  std::int64_t shape[] = {2, 3};
  DLTensor tensor{values, {kDLCPU, 0}, 2, {kDLInt, 32, 1}, shape, nullptr, 8};
  CHECK(&csl::view_of(tensor).as<std::int32_t>()(1, 1) == values + 6);
  tensor.data = nullptr;
  CHECK(csl::view_of(tensor).data() == nullptr);
}

TEST_CASE("a DLTensor that csl cannot view is refused", "[interop]") {
  DLTensor tensor{nullptr, {kDLCPU, 0}, 0, {kDLFloat, 32, 4}, nullptr, nullptr, 0};
  const auto view = [&] { csl::view_of(tensor); };
  test::check_error(ErrorCode::unsupported, "code 2, bits 32, lanes 4", view);
  tensor.dtype.lanes = 1;
  tensor.ndim = -1;
  test::check_error(ErrorCode::invalid_argument, "ndim -1", view);
  tensor.ndim = 1;
  test::check_error(ErrorCode::invalid_argument, "shape of the DLTensor is null", view);
  std::int64_t unresolved = -1;
  tensor.shape = &unresolved;
  test::check_error(ErrorCode::invalid_argument, "DLTensor has a negative extent", view);
}

#ifdef DLPACK_MAJOR_VERSION
TEST_CASE("dtypes have DLPack's codes", "[interop]") {
  CHECK(csl::to_dlpack(DType::f16).code == kDLFloat);
  CHECK(csl::to_dlpack(DType::bf16).code == kDLBfloat);
  CHECK(csl::to_dlpack(DType::u8).code == kDLUInt);
  CHECK(csl::to_dlpack(DType::boolean).code == kDLBool);
  CHECK(csl::to_dlpack(DType::e4m3).code == kDLFloat8_e4m3fn);
  CHECK(csl::to_dlpack(DType::e5m2).code == kDLFloat8_e5m2);
}

TEST_CASE("a released tensor lives until its deleter is called", "[interop]") {
  csl::Tensor<double> tensor(csl::host, {2});
  tensor.upload(std::vector<double>{3, 5});
  DLManagedTensorVersioned* const managed = csl::release_to_dlpack(std::move(tensor), {kDLCPU, 0});
  CHECK(managed->version.major == DLPACK_MAJOR_VERSION);
  CHECK(csl::view_of(managed->dl_tensor).as<double>()(1) == 5);
  managed->deleter(managed);
}
#endif
