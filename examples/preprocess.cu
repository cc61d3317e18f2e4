// Turns crops of BGR frames into the input of a network: each is resized to fit a square, padded,
// normalised, and stored as RGB planes of half floats. All of them together are one launch.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <random>
#include <string>
#include <vector>

#include <pitchmat/pitchmat.hpp>

#include "support/arguments.hpp"
#include "support/output_file.hpp"
#include "support/png.hpp"
#include "support/program.hpp"
#include "support/scene.hpp"

namespace pm = pitchmat;

namespace {

constexpr const char* usage = R"(usage: preprocess [--crops N] [--tensor FILE] [--sheet FILE]

Makes an Nx3x224x224 tensor of half floats from crops of generated frames, and checks it.

  --crops N       the size of the batch (default 64)
  --tensor FILE   write the tensor, with no header
  --sheet FILE    write a PNG of the tensor's pictures, side by side
)";

constexpr int side = 224;
constexpr int pad_value = 114;
// ImageNet's statistics on a scale of 0 to 255, red first.
constexpr double mean[] = {123.675, 116.28, 103.53};
constexpr double deviation[] = {58.395, 57.12, 57.375};

using Frame = pm::Mat<std::uint8_t, 3>;
using HostFrame = pm::PinnedMat<std::uint8_t, 3>;
using HostTensor = pm::PinnedMat<pm::Half>;

struct Crop {
  std::size_t frame;
  pm::Rect box;
};

/// Where a picture lies in the square: centred, as large as fits, and in its own proportions.
pm::Rect letterbox(pm::Size size) {
  const int longer = std::max(size.width, size.height);
  const int width = std::max(1, size.width * side / longer);
  const int height = std::max(1, size.height * side / longer);
  return {(side - width) / 2, (side - height) / 2, width, height};
}

/// The result's rows are packed, so its `data()` is the NCHW address that TensorRT's
/// `setTensorAddress` takes. Queue the inference on the same stream.
pm::Mat<pm::Half> preprocess(const std::vector<Frame>& frames, const std::vector<Crop>& crops,
                             const pm::Stream& stream) {
  pm::Mat<pm::Half> tensor({side, 3 * side * static_cast<int>(crops.size())}, stream);
  const pm::Scalar<3> shift{mean[0], mean[1], mean[2]};
  const pm::Scalar<3> scale{1 / deviation[0], 1 / deviation[1], 1 / deviation[2]};
  const auto picture = [&](int i) {
    const Crop& crop = crops[i];
    const pm::Rect fit = letterbox(crop.box.size());
    const pm::Margins margins{fit.y, side - fit.y - fit.height, fit.x, side - fit.x - fit.width};
    const auto rgb =
        pm::convert_color<pm::Color::bgr, pm::Color::rgb>(frames[crop.frame](crop.box));
    const auto square =
        pm::pad(pm::resize(rgb, fit.size()), margins, pm::Border::constant, pad_value);
    return (square - shift) * scale;
  };
  const auto slot = [&](int i) {
    return pm::planar<3>(tensor.row_range(3 * side * i, 3 * side * (i + 1)));
  };
  pm::evaluate_batch(crops.size(), picture, slot, stream);
  return tensor;
}

/// Stands in for a detector.
std::vector<Crop> random_crops(int count, std::size_t frames, pm::Size size) {
  std::mt19937 random(1);
  const auto between = [&](int least, int most) {
    return std::uniform_int_distribution(least, most)(random);
  };
  std::vector<Crop> crops;
  for (int i = 0; i < count; ++i) {
    const int width = between(64, 500);
    const int height = between(64, 500);
    crops.push_back(
        {i % frames,
         {between(0, size.width - width), between(0, size.height - height), width, height}});
  }
  return crops;
}

/// An element of the tensor, back on the scale of 0 to 255.
double level_in(const HostTensor& tensor, int item, int plane, int y, int x) {
  const pm::Half value = tensor.ptr((((3 * item) + plane) * side) + y)[x];
  return (pm::saturate_cast<double>(value) * deviation[plane]) + mean[plane];
}

/// What that should be, by bilinear interpolation in plain arithmetic.
double expected_level(const HostFrame& frame, pm::Rect box, int plane, int y, int x) {
  const pm::Rect fit = letterbox(box.size());
  if (x < fit.x || x >= fit.x + fit.width || y < fit.y || y >= fit.y + fit.height) {
    return pad_value;
  }
  const double u = ((x - fit.x + 0.5) * box.width / fit.width) - 0.5;
  const double v = ((y - fit.y + 0.5) * box.height / fit.height) - 0.5;
  const auto left = static_cast<int>(std::floor(u));
  const auto top = static_cast<int>(std::floor(v));
  double level = 0;
  for (const int row : {top, top + 1}) {
    const std::uint8_t* pixels = frame.ptr(box.y + std::clamp(row, 0, box.height - 1));
    for (const int column : {left, left + 1}) {
      const int at = (3 * (box.x + std::clamp(column, 0, box.width - 1))) + 2 - plane;
      level += pixels[at] * (1 - std::abs(u - column)) * (1 - std::abs(v - row));
    }
  }
  return level;
}

void check_tensor(const HostTensor& tensor, const std::vector<HostFrame>& frames,
                  const std::vector<Crop>& crops) {
  for (int row = 0; row < tensor.rows(); ++row) {
    const int item = row / side / 3;
    const int plane = row / side % 3;
    const Crop& crop = crops[item];
    for (int x = 0; x < side; ++x) {
      const double expected = expected_level(frames[crop.frame], crop.box, plane, row % side, x);
      // Rounding to a half float moves a value by up to 0.06 of a level.
      example::check(std::abs(level_in(tensor, item, plane, row % side, x) - expected) < 0.125,
                     "the tensor that a plain loop makes");
    }
  }
}

void write_sheet(example::OutputFile& file, const HostTensor& tensor, int count) {
  const auto across = static_cast<int>(std::ceil(std::sqrt(count)));
  const example::FrameShape shape{{across * side, (count + across - 1) / across * side},
                                  example::PixelFormat::named("rgb24")};
  std::vector<std::uint8_t> pixels(shape.bytes());
  for (std::size_t at = 0; at < pixels.size(); ++at) {
    const auto x = static_cast<int>(at / 3 % shape.size.width);
    const auto y = static_cast<int>(at / 3 / shape.size.width);
    if (const int item = (y / side * across) + (x / side); item < count) {
      pixels[at] = pm::saturate_cast<std::uint8_t>(
          level_in(tensor, item, static_cast<int>(at % 3), y % side, x % side));
    }
  }
  example::write_png(file, pixels.data(), shape);
}

void run_preprocess(int argc, char** argv) {
  const example::Arguments arguments(argc, argv, {"--crops", "--tensor", "--sheet"});
  if (arguments.wants_help()) {
    std::fputs(usage, stdout);
    return;
  }
  if (!arguments.operands().empty()) {
    throw example::UsageError("unexpected argument '" + arguments.operands().front() + "'");
  }
  const int count = arguments.number("--crops", 1, 1024).value_or(64);
  const std::string tensor_name = arguments.text("--tensor").value_or("");
  const std::string sheet_name = arguments.text("--sheet").value_or("");
  example::require_distinct({tensor_name, sheet_name});
  example::OutputFile tensor_file(tensor_name);
  example::OutputFile sheet_file(sheet_name);
  example::require_device();

  const pm::Stream stream;
  const example::FrameShape shape{{1280, 720}, example::PixelFormat::named("bgr24")};
  example::Scene scene(shape);
  std::vector<HostFrame> host_frames;
  std::vector<Frame> frames(4);
  for (Frame& frame : frames) {
    scene.draw(host_frames.emplace_back(shape.size).data());
    pm::upload(host_frames.back(), frame, stream);
  }
  const std::vector<Crop> crops = random_crops(count, frames.size(), shape.size);

  HostTensor tensor;
  pm::download(preprocess(frames, crops, stream), tensor, stream);
  stream.synchronize();
  check_tensor(tensor, host_frames, crops);
  std::printf("%dx3x%dx%d half floats from %zu frames, in one launch\n", count, side, side,
              frames.size());

  tensor_file.write(tensor.data(), tensor.pitch() * tensor.rows());
  if (!sheet_name.empty()) {
    write_sheet(sheet_file, tensor, count);
  }
  tensor_file.commit();
  sheet_file.commit();
}

}  // namespace

int main(int argc, char** argv) {
  return example::run("preprocess", [&] { run_preprocess(argc, argv); });
}
