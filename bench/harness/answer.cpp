#include "harness/answer.hpp"

#include <array>
#include <cmath>
#include <cstring>
#include <stdexcept>
#include <string>
#include <vector>

#include "harness/driver.hpp"
#include "pitchmat/memory/mat.hpp"

namespace bench {
namespace {

using Bytes = std::array<std::byte, 64>;

struct Answer {
  pm::Mat<std::uint8_t> memory{pm::Size{sizeof(Bytes), 1}};
  Depth depth = Depth::f64;
};

Answer& answer() {
  static Answer only;
  return only;
}

double load(const std::byte* at, Depth depth) {
  return with_depth(depth, [at](auto value) {
    std::memcpy(&value, at, sizeof(value));
    return static_cast<double>(value);
  });
}

std::vector<double> source_values(const Job& job, const Pattern& pattern) {
  const Format format = job.what->operands.a.format;
  const pm::Rect region = job.region(0);
  const std::size_t element = bytes_of(format.depth);
  const std::size_t row_bytes = format.bytes() * region.width;
  std::vector<double> values;
  values.reserve(row_bytes / element * region.height);
  for (std::size_t y = region.y; y < static_cast<std::size_t>(region.y) + region.height; ++y) {
    const std::size_t first = ((y * job.frame.size.width) + region.x) * format.bytes();
    for (std::size_t offset = 0; offset < row_bytes; offset += element) {
      values.push_back(load(pattern.at(first + offset), format.depth));
    }
  }
  return values;
}

}  // namespace

std::byte* answer_buffer(Depth depth, const pm::Stream& stream) {
  // Not zero, which is the right minimum of most frames.
  static const std::vector<std::byte> stale(sizeof(Bytes), std::byte{0x55});
  answer().depth = depth;
  std::uint8_t* buffer = answer().memory.data();
  driver::copy(stale.data(), Memory::ordinary, buffer, Memory::device, stale.size(), stream);
  return reinterpret_cast<std::byte*>(buffer);
}

void check_answer(const Job& job, const Rotation& rotation, const pm::Stream& stream) {
  Bytes bytes{};
  driver::copy(answer().memory.data(), Memory::device, bytes.data(), Memory::ordinary, bytes.size(),
               stream);
  stream.synchronize();
  const auto expected = job.what->reduction(source_values(job, *rotation.strips.a.pattern));
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const double found = load(&bytes[i * bytes_of(answer().depth)], answer().depth);
    const double allowance = job.what->rounds ? 1e-6 * std::abs(expected[i]) : 0;
    if (!(std::abs(found - expected[i]) <= allowance)) {
      throw std::runtime_error("wrong result: number " + std::to_string(i) + " is " +
                               std::to_string(found) + ", not " + std::to_string(expected[i]));
    }
  }
}

}  // namespace bench
