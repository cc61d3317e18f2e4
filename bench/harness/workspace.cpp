#include "harness/workspace.hpp"

#include <algorithm>

namespace bench {
namespace {

std::size_t divide_up(std::size_t a, std::size_t b) {
  return (a + b - 1) / b;
}

/// Enough sets to fill the rotation, and two at least, so no call meets the last one's buffers.
std::size_t count_sets(const Job& job, std::size_t rotation_bytes) {
  constexpr std::size_t cache_line = 128;
  std::size_t bytes = 0;
  for (int index = 0; index < Images::count; ++index) {
    const std::size_t pixel = job.what->operands[index].format.bytes();
    const pm::Rect region = job.region(index);
    // A narrow row takes a whole line of the cache, unless the next row shares it.
    const std::size_t row = std::max(pixel * region.width, cache_line);
    bytes += std::min(row, pixel * job.parent(index).width) * region.height;
  }
  return job.what->host_bound ? 2 : std::max<std::size_t>(2, divide_up(rotation_bytes, bytes));
}

}  // namespace

Rotation Workspace::prepare(const Job& job, Memory memory, const pm::Stream& stream) {
  return carve(job, memory, false, stream);
}

Rotation Workspace::prepare_staging(const Job& job, const pm::Stream& stream) {
  return carve(job, Memory::device, true, stream);
}

Rotation Workspace::carve(const Job& job, Memory memory, bool staging, const pm::Stream& stream) {
  Rotation rotation;
  rotation.sets.resize(count_sets(job, rotation_bytes_));
  for (int index = 0; index < Images::count; ++index) {
    const Operand& operand = job.what->operands[index];
    if (!operand) {
      continue;
    }
    const pm::Size parent = job.parent(index);
    const std::size_t pitch = operand.format.bytes() * parent.width;
    const std::size_t stride =
        divide_up(pitch * parent.height, Arena::alignment) * Arena::alignment;
    const std::size_t first_bytes = stride + pitch;
    const std::size_t all_bytes = (stride * rotation.sets.size()) + pitch;
    const bool is_out = index == Images::out_index;

    Rotation::Strip& strip = rotation.strips[index];
    strip.memory = memory == Memory::device ? operand.memory : memory;
    const int seed = staging && !is_out ? index + Images::count : index;
    strip.pattern = &Pattern::get(operand.format.depth, operand.values, seed);
    Arena& from = arena(strip.memory, index);
    if (is_out || staging) {
      // What another job left behind may be NaN or denormal in this job's depth.
      const bool read = is_out && job.what->reads_destination() && strip.memory != Memory::pinned;
      strip.data =
          from.destination(*strip.pattern, read ? all_bytes : first_bytes, all_bytes, stream);
    } else {
      strip.data = from.source(*strip.pattern, all_bytes, stream);
    }

    const pm::Rect region = job.region(index);
    std::byte* origin = strip.data + (pitch * region.y) + (operand.format.bytes() * region.x);
    for (std::size_t set = 0; set < rotation.sets.size(); ++set) {
      rotation.sets[set][index] = {origin + (stride * set), pitch, region.size(), operand.format,
                                   strip.memory};
    }
  }
  return rotation;
}

Arena& Workspace::arena(Memory memory, int operand) {
  // Room for the rounding up to whole sets, so that an arena seldom has to grow.
  const std::size_t least_bytes = rotation_bytes_ + (rotation_bytes_ / 8);
  return arenas_.try_emplace({memory, operand}, memory, least_bytes).first->second;
}

}  // namespace bench
