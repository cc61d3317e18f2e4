#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "harness/image.hpp"
#include "harness/pattern.hpp"
#include "pitchmat/runtime/stream.hpp"

namespace bench {

/// Queues one operation on one set of buffers. This is what is timed.
using Call = std::function<void()>;

/// Makes the call for a set of buffers, untimed. The stream outlives the call.
using Binder = std::function<Call(const Images&, const pm::Stream&)>;

/// One way to compute a case.
struct Contender {
  enum class Kind : std::uint8_t {
    pitchmat,  ///< A wrong result fails the run.
    limit,
    gpu_peer,
    cpu_peer,  ///< Is given ordinary memory.
  };

  std::string who;
  Kind kind;
  Binder bind;
};

/// What one element of the result is computed from.
struct Sample {
  double a;
  double b;
  double out;  ///< What the destination held before.
  int channel;
};

/// The exact result. The check saturates it and applies the mask.
using Reference = std::function<double(const Sample&)>;

/// The numbers that a reduction gives for these elements.
using ReductionReference = std::function<std::vector<double>(const std::vector<double>&)>;

enum class Layout : std::uint8_t {
  whole,
  roi,      ///< Origin (1, 1), one row and column fewer, so every row is misaligned.
  shifted,  ///< Each operand starts in another column.
};

struct Operand {
  Format format;
  Memory memory = Memory::device;
  Values values = Values::any;

  explicit operator bool() const { return format.channels != 0; }
};

/// For a case that is not frames of one size in and out. It has one job, and its own data and
/// check.
struct OwnBuffers {
  struct Sets {
    std::vector<Images> images;
    std::shared_ptr<void> owner;
  };

  std::string size;   ///< The CSV's size column.
  std::size_t bytes;  ///< Read plus written by one call.
  Sets (*prepare)(std::size_t rotation_bytes, const pm::Stream& stream);
  void (*check)(const Images& images, Contender::Kind kind, const pm::Stream& stream);
};

/// An operation on given types, at any size.
struct Case {
  std::string name;       ///< The CSV's op column: "copy_masked 8UC3".
  std::string operation;  ///< What the peers recognise it by: "copy".
  std::string family;     ///< Its line of the summary.
  PerOperand<Operand> operands;
  std::array<double, 4> parameters{};  ///< For the peers: a fill value, scale and shift, a weight.
  Reference reference;
  ReductionReference reduction;  ///< Instead of `reference`, if there is no destination frame.
  bool rounds = false;       ///< Rounding may differ: by 1 in an integer, in a float's last digits.
  bool accumulates = false;  ///< It reads its destination.
  bool with_transfers = false;  ///< Each call uploads the inputs and downloads the result.
  std::optional<OwnBuffers> own_buffers;
  std::vector<Layout> layouts{Layout::whole, Layout::roi};
  std::vector<Contender> contenders;  ///< pitchmat's own; the peers add themselves.

  [[nodiscard]] bool masked() const { return static_cast<bool>(operands.mask); }
  [[nodiscard]] bool reads_destination() const { return accumulates || masked(); }
  [[nodiscard]] bool crosses_bus() const {
    return with_transfers || operands.a.memory != operands.out.memory;
  }
};

using Cases = std::vector<Case>;

}  // namespace bench
