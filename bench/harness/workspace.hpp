#pragma once

#include <cstddef>
#include <map>
#include <utility>
#include <vector>

#include "harness/arena.hpp"
#include "harness/job.hpp"

namespace bench {

/// The sets of buffers that a job's calls take in turn.
struct Rotation {
  struct Strip {
    std::byte* data = nullptr;  ///< The first set's whole frame, whatever the layout.
    Memory memory = Memory::device;
    const Pattern* pattern = nullptr;  ///< What that frame and one more row hold at the start.
  };

  PerOperand<Strip> strips;
  std::vector<Images> sets;
};

/// All the memory of a run: an arena for each operand in each kind of memory.
class Workspace {
 public:
  explicit Workspace(std::size_t rotation_bytes) : rotation_bytes_(rotation_bytes) {}

  /// Buffers with the same data for every contender: each where the case wants it, or all of them
  /// in `memory` unless that is the device. Valid until the next call for the same memory.
  Rotation prepare(const Job& job, Memory memory, const pm::Stream& stream);

  /// The device's side of a job with transfers. Its inputs hold other data until they are uploaded.
  Rotation prepare_staging(const Job& job, const pm::Stream& stream);

  [[nodiscard]] std::size_t rotation_bytes() const { return rotation_bytes_; }

 private:
  Rotation carve(const Job& job, Memory memory, bool staging, const pm::Stream& stream);
  Arena& arena(Memory memory, int operand);

  std::size_t rotation_bytes_;
  std::map<std::pair<Memory, int>, Arena> arenas_;
};

}  // namespace bench
