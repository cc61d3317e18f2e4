#include "harness/answer.hpp"

#include <array>
#include <cmath>
#include <cstdint>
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
  ReadNumber read = nullptr;
};

Answer& answer() {
  static Answer only;
  return only;
}

/// The source repeats its pattern, so it is enough to count how often each element of that is met.
std::vector<Repeated> source_values(const Job& job, const Pattern& pattern) {
  const auto [depth, channels] = job.what->operands.a.format;
  const pm::Rect region = job.region(0);
  const std::size_t period = Pattern::period / bytes_of(depth);
  const std::size_t row = static_cast<std::size_t>(job.parent(0).width) * channels;
  std::vector<std::int64_t> change(period);  // From the count of the element before.
  for (std::size_t y = 0; y < static_cast<std::size_t>(region.height); ++y) {
    const std::size_t first = ((y + region.y) * row) + (std::size_t{1} * region.x * channels);
    const std::size_t end = first + (std::size_t{1} * region.width * channels);
    change[0] += static_cast<std::int64_t>((end / period) - (first / period));
    ++change[first % period];
    --change[end % period];
  }
  std::vector<Repeated> values;
  values.reserve(period);
  std::int64_t times = 0;
  for (std::size_t i = 0; i < period; ++i) {
    times += change[i];
    if (times != 0) {
      values.push_back({load(pattern.at(i * bytes_of(depth)), depth), times});
    }
  }
  return values;
}

}  // namespace

std::byte* answer_buffer(ReadNumber read, const pm::Stream& stream) {
  // Not zero, which is the right minimum of most frames.
  static const std::vector<std::byte> stale(sizeof(Bytes), std::byte{0x55});
  answer().read = read;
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
    const double found = answer().read(bytes.data(), i);
    const double allowance = job.what->rounds ? 1e-6 * std::abs(expected[i]) : 0;
    if (!(std::abs(found - expected[i]) <= allowance)) {
      throw std::runtime_error("wrong result: number " + std::to_string(i) + " is " +
                               std::to_string(found) + ", not " + std::to_string(expected[i]));
    }
  }
}

}  // namespace bench
