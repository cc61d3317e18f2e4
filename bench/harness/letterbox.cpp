#include "harness/letterbox.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <random>
#include <sstream>
#include <stdexcept>

#include "harness/driver.hpp"
#include "pitchmat/memory/buffer_pool.hpp"
#include "pitchmat/memory/mat.hpp"

namespace bench::letterbox {
namespace {

constexpr pm::Size cell{480, 540};  // Each holds one crop, and eight make a frame.
constexpr int cells_across = 4;
constexpr pm::Size stack{cell.width * cells_across, cell.height * (count / cells_across)};
constexpr std::size_t stack_pitch = std::size_t{3} * stack.width;
constexpr std::size_t stack_bytes = stack_pitch * stack.height;
constexpr std::size_t tensor_elements = std::size_t{count} * 3 * side * side;
constexpr std::size_t tensor_bytes = tensor_elements * sizeof(pm::Half);

/// Waves that change by little more than one level a pixel.
std::uint8_t source_at(int x, int y, int channel) {
  const double across = std::sin((x / 53.0) + (2 * channel));
  const double down = std::sin((y / 61.0) + channel);
  return static_cast<std::uint8_t>(std::lround(128 + (60 * (across + down))));
}

/// From 0 to 255, before it is normalised.
double level_at(const Crop& crop, int x, int y, int channel) {
  const auto [from, to] = crop;
  if (x < to.x || x >= to.x + to.width || y < to.y || y >= to.y + to.height) {
    return pad_value;
  }
  const auto centre = [](int at, int length, int source_length) {
    return std::clamp(((at + 0.5) * source_length / length) - 0.5, 0.0, source_length - 1.0);
  };
  const double u = from.x + centre(x - to.x, to.width, from.width);
  const double v = from.y + centre(y - to.y, to.height, from.height);
  const auto left = static_cast<int>(u);
  const auto top = static_cast<int>(v);
  const auto along = [&](int row) {
    return (source_at(left, row, channel) * (left + 1 - u)) +
           (source_at(left + 1, row, channel) * (u - left));
  };
  return (along(top) * (top + 1 - v)) + (along(top + 1) * (v - top));
}

void check(const Images& images, Contender::Kind kind, const pm::Stream& stream) {
  // A peer may round to bytes after resizing, and place its pixel centres up to a pixel away.
  const double allowance = kind == Contender::Kind::pitchmat ? 0.125 : 4;
  constexpr std::size_t interval = 13;
  std::vector<pm::Half> tensor(tensor_elements);
  driver::copy(images.out.data, Memory::device, tensor.data(), Memory::ordinary, tensor_bytes,
               stream);
  stream.synchronize();
  for (std::size_t at = 0; at < tensor.size(); at += interval) {
    const auto x = static_cast<int>(at % side);
    const auto y = static_cast<int>(at / side % side);
    const auto plane = static_cast<int>(at / side / side % 3);
    const std::size_t item = at / side / side / 3;
    const double found = (pm::saturate_cast<double>(tensor[at]) * deviation[plane]) + mean[plane];
    const double level = level_at(crops()[item], x, y, 2 - plane);
    if (std::isnan(found) || std::abs(found - level) > allowance) {
      std::ostringstream message;
      message << "wrong result: crop " << item << ", plane " << plane << ", row " << y
              << ", column " << x << " stands for level " << found << ", not " << level;
      throw std::runtime_error(message.str());
    }
  }
}

std::size_t bytes_moved() {
  std::size_t bytes = tensor_bytes;
  for (const Crop& crop : crops()) {
    bytes += 3 * static_cast<std::size_t>(crop.from.size().area());
  }
  return bytes;
}

OwnBuffers::Sets prepare(std::size_t rotation_bytes, const pm::Stream& stream) {
  std::vector<std::uint8_t> frames(stack_bytes);
  for (std::size_t at = 0; at < stack_bytes; ++at) {
    const auto column = static_cast<int>(at % stack_pitch);
    frames[at] = source_at(column / 3, static_cast<int>(at / stack_pitch), column % 3);
  }
  const std::vector<std::uint8_t> not_numbers(tensor_bytes, 0xff);
  const pm::BufferPool unpooled;
  unpooled.set_enabled(false);
  const auto owner = std::make_shared<std::vector<pm::Mat<std::uint8_t>>>();
  const auto on_device = [&](const std::vector<std::uint8_t>& bytes) {
    void* data = owner->emplace_back(pm::Size{static_cast<int>(bytes.size()), 1}, unpooled).data();
    driver::copy(bytes.data(), Memory::ordinary, data, Memory::device, bytes.size(), stream);
    return static_cast<std::byte*>(data);
  };
  std::vector<Images> sets(std::max<std::size_t>(2, (rotation_bytes / bytes_moved()) + 1));
  for (Images& set : sets) {
    set.a = {on_device(frames), stack_pitch, stack, {Depth::u8, 3}};
    set.out = {
        on_device(not_numbers), side * sizeof(pm::Half), {side, count * 3 * side}, {Depth::u16, 1}};
  }
  stream.synchronize();
  return {sets, owner};
}

}  // namespace

const std::array<Crop, count>& crops() {
  static const auto all = [] {
    std::mt19937 random(1);
    const auto between = [&](int least, int most) {
      return least + static_cast<int>(random() % static_cast<unsigned>(most - least + 1));
    };
    std::array<Crop, count> made{};
    for (int i = 0; i < count; ++i) {
      const int width = between(64, cell.width);
      const int height = between(64, cell.width);
      const int x = (i % cells_across * cell.width) + between(0, cell.width - width);
      const int y = (i / cells_across * cell.height) + between(0, cell.height - height);
      const int longer = std::max(width, height);
      const pm::Size fit{width * side / longer, height * side / longer};
      made[i] = {{x, y, width, height},
                 {(side - fit.width) / 2, (side - fit.height) / 2, fit.width, fit.height}};
    }
    return made;
  }();
  return all;
}

OwnBuffers buffers() {
  return {bytes_moved(), prepare, check};
}

}  // namespace bench::letterbox
