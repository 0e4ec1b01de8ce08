// ResNet-18, from u8 images to their top five classes: checked against PyTorch, then timed.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <iostream>
#include <numeric>
#include <print>

#include "engine.hpp"
#include "raw_file.hpp"

namespace resnet {
namespace {

constexpr const char* kUsage = R"(usage: csl_resnet FOLDER [BATCH [f32|f16]]
FOLDER is what export.py wrote. Its images are repeated or cut to fill BATCH, from 1 to 4096.
The dtype is f16 by default, if this GPU computes in it.
)";
constexpr int kSide = 224;
constexpr int kImageBytes = kSide * kSide * 3;
constexpr int kClasses = 1000;

csl::AnySpan add_resnet18(Engine& engine, const csl::AnyView& images) {
  Planes x = engine.normalise(images, 3);
  x = engine.convolve(x, {"conv1", "bn1", 64, 7, 2}, {true});
  x = engine.max_pool(x, {{3, 3}, {2, 2}, {1, 1}});
  for (int stage = 1; stage <= 4; ++stage) {
    for (int block = 0; block < 2; ++block) {
      const std::string at = "layer" + std::to_string(stage) + "." + std::to_string(block) + ".";
      const int channels = 32 << stage;
      const int stride = stage > 1 && block == 0 ? 2 : 1;
      const Convolution downsample{at + "downsample.0", at + "downsample.1", channels, 1, stride};
      const Planes skip = stride == 1 ? x : engine.convolve(x, downsample, {});
      x = engine.convolve(x, {at + "conv1", at + "bn1", channels, 3, stride}, {true});
      x = engine.convolve(x, {at + "conv2", at + "bn2", channels, 3, 1}, {true, skip.view()});
    }
  }
  return engine.classify(x, "fc", kClasses);
}

std::vector<float> download(const csl::Stream& stream, const csl::AnyView& view) {
  csl::Tensor<float> copy(stream, view.shape());
  csl::copy(stream, copy, view);
  return copy.download();
}

double milliseconds_a_pass(const csl::Stream& stream, const Engine& engine) {
  std::vector<csl::Event> marks(102);
  for (const csl::Event& mark : marks) {
    engine.run();
    mark.record(stream);
  }
  std::vector<double> times;
  for (std::size_t i = 1; i < marks.size(); ++i) {
    times.push_back(marks[i].milliseconds_since(marks[i - 1]));
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

void print_top_five(const std::filesystem::path& folder, csl::View<float> probabilities) {
  std::ifstream file(folder / "labels.txt");
  std::vector<std::string> labels(kClasses);
  for (std::string& label : labels) {
    if (!std::getline(file, label)) {
      throw std::runtime_error("labels.txt is missing or short; run export.py again");
    }
  }
  for (int image = 0; image < probabilities.size() / kClasses; ++image) {
    const csl::View<float> row = probabilities.subspan(image * kClasses, kClasses);
    std::vector<int> order(kClasses);
    std::ranges::iota(order, 0);
    std::partial_sort(order.begin(), order.begin() + 5, order.end(),
                      [&](int a, int b) { return row[a] > row[b]; });
    std::println("image {}", image);
    for (int rank = 0; rank < 5; ++rank) {
      std::println("  {:5.1f}%  {}", 100 * row[order[rank]], labels[order[rank]]);
    }
  }
}

/// The mean and the largest error of the worst image.
struct Errors {
  double mean = 0;
  double largest = 0;

  void add(const float* ours, const float* theirs, double scale) {
    double sum = 0;
    for (int i = 0; i < kClasses; ++i) {
      const double error = std::fabs(ours[i] - theirs[i]) / scale;
      sum += error;
      largest = std::isnan(error) ? INFINITY : std::max(largest, error);
    }
    mean = std::max(mean, sum / kClasses);
  }
};

bool agrees(const std::vector<float>& logits, const std::vector<float>& expected, bool is_f16) {
  Errors errors;
  bool same_class = true;
  for (std::size_t first = 0; first < logits.size(); first += kClasses) {
    const float* const ours = &logits[first];
    const float* const theirs = &expected[first % expected.size()];
    const float* const top = std::max_element(theirs, theirs + kClasses);
    same_class = same_class && std::max_element(ours, ours + kClasses) - ours == top - theirs;
    errors.add(ours, theirs, std::max(*top, -*std::min_element(theirs, theirs + kClasses)));
  }
  std::println("{} top class as PyTorch", same_class ? "the same" : "NOT the same");
  const bool is_near =
      errors.mean <= (is_f16 ? 1e-3 : 1e-6) && errors.largest <= (is_f16 ? 5e-3 : 1e-5);
  std::println("  mean and largest error: {:.1e} and {:.1e} of the largest |logit|, {} the bounds",
               errors.mean, errors.largest, is_near ? "within" : "ABOVE");
  return same_class && is_near;
}

csl::DType best_dtype() {
  const bool has_f16 =
      csl::has_dtype(csl::DType::f16) && csl::capabilities().has_native_arithmetic(csl::DType::f16);
  return has_f16 ? csl::DType::f16 : csl::DType::f32;
}

bool run(const std::filesystem::path& folder, std::optional<int> wanted_batch, csl::DType dtype) {
  std::vector<std::uint8_t> pixels = read_raw<std::uint8_t>(folder / "images.u8", kImageBytes);
  const std::size_t given = pixels.size();
  const int count = static_cast<int>(given / kImageBytes);
  const std::vector<float> expected = read_raw<float>(folder / "logits.f32", count * kClasses);
  const int batch = wanted_batch.value_or(count);
  pixels.resize(batch * kImageBytes);
  for (std::size_t i = given; i < pixels.size(); ++i) {
    pixels[i] = pixels[i - given];
  }
  const csl::Stream stream;
  csl::Tensor<std::uint8_t> images(stream, {batch, kSide, kSide, 3});
  images.upload(pixels);

  std::println("{}, {}, batch {}", csl::device_name(), to_string(dtype), batch);
  bool all_agree = true;
  for (const bool fuses : {true, false}) {
    Engine engine(stream, folder, dtype, fuses);
    const csl::AnySpan logits = add_resnet18(engine, images);
    const csl::AnySpan probabilities = engine.softmax(logits);
    engine.capture();
    engine.run();
    if (fuses) {
      print_top_five(folder, download(stream, probabilities.sliced(0, 0, count)));
    }
    std::print("{}: {:.3f} ms; ", fuses ? "fused" : "unfused", milliseconds_a_pass(stream, engine));
    all_agree = agrees(download(stream, logits), expected, dtype == csl::DType::f16) && all_agree;
  }
  return all_agree;
}

}  // namespace
}  // namespace resnet

int main(int argc, char** argv) try {
  const auto batch = argc > 2 ? std::optional(std::stoi(argv[2])) : std::nullopt;
  const std::string dtype = argc > 3 ? argv[3] : "";
  if (argc < 2 || argc > 4 || argv[1][0] == '-' || (batch && (*batch < 1 || *batch > 4096)) ||
      (argc > 3 && dtype != "f32" && dtype != "f16")) {
    throw std::invalid_argument("bad arguments");
  }
  const csl::DType named = dtype == "f16" ? csl::DType::f16 : csl::DType::f32;
  return resnet::run(argv[1], batch, dtype.empty() ? resnet::best_dtype() : named) ? 0 : 1;
} catch (const std::logic_error&) {
  std::fputs(resnet::kUsage, stderr);
  return 2;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
