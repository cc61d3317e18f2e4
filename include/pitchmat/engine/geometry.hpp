#pragma once

#include <cstddef>
#include <cstdint>

#include "pitchmat/core/config.hpp"
#include "pitchmat/core/geometry.hpp"
#include "pitchmat/core/meta.hpp"
#include "pitchmat/core/pixel.hpp"
#include "pitchmat/core/saturate.hpp"
#include "pitchmat/engine/binding.hpp"
#include "pitchmat/engine/gather.hpp"
#include "pitchmat/engine/pack.hpp"
#include "pitchmat/engine/readers.hpp"
#include "pitchmat/expr/geometry.hpp"

// The readers of flip, crop, transpose, rotate and pad. Their units are whole pixels.

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

/// Reads whole packs of its operand, and turns them round.
template <class Reader>
struct FlipReader {
  using Value = typename Reader::Value;
  static constexpr int channels = Reader::channels;
  static constexpr int unit_bytes = Reader::unit_bytes;
  static constexpr int longest_pack = Reader::longest_pack;
  static constexpr unsigned access_pattern = Reader::access_pattern;

  Reader reader;
  Size size;
  bool horizontal;
  bool vertical;

  [[nodiscard]] static Anchor anchor() { return {}; }

  template <int N>
  [[nodiscard]] bool aligned(int y, std::int64_t x) const {
    return reader.template aligned<N>(row(y), column(x, N));
  }

  template <int N, AccessMode How>
  [[nodiscard]] PITCHMAT_HD FetchedBy<Reader, N> fetch(int y, std::int64_t x) const {
    return reader.template fetch<N, How>(row(y), column(x, N));
  }

  template <int N>
  [[nodiscard]] PITCHMAT_HD UnitOf<Reader> at(const FetchedBy<Reader, N>& fetched, int i) const {
    UnitOf<Reader> unit = reader.template at<N>(fetched, i);
    const UnitOf<Reader> opposite = reader.template at<N>(fetched, N - 1 - i);
    PITCHMAT_UNROLL
    for (int c = 0; c < channels; ++c) {
      unit[c] = horizontal ? opposite[c] : unit[c];
    }
    return unit;
  }

  [[nodiscard]] PITCHMAT_HD int row(int y) const { return vertical ? size.height - 1 - y : y; }

  [[nodiscard]] PITCHMAT_HD std::int64_t column(std::int64_t x, int count) const {
    return horizontal ? size.width - count - x : x;
  }
};

/// Reads whole packs of its operand, some way further on.
template <class Reader>
struct CropReader {
  using Value = typename Reader::Value;
  static constexpr int channels = Reader::channels;
  static constexpr int unit_bytes = Reader::unit_bytes;
  static constexpr int longest_pack = Reader::longest_pack;
  static constexpr unsigned access_pattern = Reader::access_pattern;

  Reader reader;
  Point origin;

  [[nodiscard]] Anchor anchor() const {
    Anchor moved = reader.anchor();
    moved.address += (static_cast<std::size_t>(origin.y) * moved.pitch) +
                     (static_cast<std::size_t>(origin.x) * moved.unit_bytes);
    return moved;
  }

  template <int N>
  [[nodiscard]] bool aligned(int y, std::int64_t x) const {
    return reader.template aligned<N>(y + origin.y, x + origin.x);
  }

  template <int N, AccessMode How>
  [[nodiscard]] PITCHMAT_HD FetchedBy<Reader, N> fetch(int y, std::int64_t x) const {
    return reader.template fetch<N, How>(y + origin.y, x + origin.x);
  }

  template <int N>
  [[nodiscard]] PITCHMAT_HD UnitOf<Reader> at(const FetchedBy<Reader, N>& fetched, int i) const {
    return reader.template at<N>(fetched, i);
  }
};

template <class Reader>
struct RotateSampler : Sampling<Reader> {
  static constexpr unsigned access_pattern = AccessPattern::scattered | AccessPattern::down_columns;

  Size size;  ///< Of the operand.
  Rotation rotation;

  template <AccessMode How>
  [[nodiscard]] PITCHMAT_HD UnitOf<Reader> sample(int y, int x) const {
    const int row = rotation == Rotation::half_turn ? y : x;
    const int column = rotation == Rotation::half_turn ? x : y;
    return read_unit<How>(this->reader,
                          rotation == Rotation::counterclockwise_90 ? row : size.height - 1 - row,
                          rotation == Rotation::clockwise_90 ? column : size.width - 1 - column);
  }
};

template <class Reader>
struct TransposeSampler : Sampling<Reader> {
  static constexpr unsigned access_pattern =
      Sampling<Reader>::access_pattern ^ AccessPattern::down_columns;

  template <AccessMode How>
  [[nodiscard]] PITCHMAT_HD UnitOf<Reader> sample(int y, int x) const {
    return read_unit<How>(this->reader, x, y);
  }
};

/// The place inside [0, length) that a border repeats at `index`; -1 for a constant border.
PITCHMAT_HD inline int inside(int index, int length, Border border) {
  if (index >= 0 && index < length) {
    return index;
  }
  if (border == Border::constant) {
    return -1;
  }
  if (border == Border::replicate || length == 1) {
    return index < 0 ? 0 : length - 1;
  }
  const auto size = static_cast<std::uint32_t>(length);
  const std::uint32_t skipped = border == Border::reflect_101 ? 1 : 0;
  const std::uint32_t period = border == Border::wrap ? size : 2 * (size - skipped);
  const std::uint32_t turn = static_cast<std::uint32_t>(index < 0 ? ~index : index) % period;
  const std::uint32_t place = index < 0 ? period - 1 - turn : turn;
  return static_cast<int>(place < size ? place : period - 1 + skipped - place);
}

template <class Reader>
struct PadSampler : Sampling<Reader> {
  using T = typename Reader::Value;
  static constexpr int channels = Reader::channels;
  static constexpr bool has_runs = Reader::access_pattern == AccessPattern::in_packs;
  static constexpr bool samples_packs =
      (Reader::access_pattern & (AccessPattern::in_packs | AccessPattern::scattered)) ==
      AccessPattern::scattered;

  Size size;
  Point offset;
  Border border;
  Pixel<T, channels> value;

  template <AccessMode How>
  [[nodiscard]] PITCHMAT_HD Pixel<T, channels> sample(int y, int x) const {
    const int row = inside(y - offset.y, size.height, border);
    const int column = inside(x - offset.x, size.width, border);
    if (row < 0 || column < 0) {
      return value;
    }
    return read_unit<How>(this->reader, row, column);
  }

  /// An operand that is itself gathered is fastest in whole packs, and can start one anywhere. So a
  /// pack that reaches into a constant border is read from further in, and moved.
  template <int N>
  [[nodiscard]] PITCHMAT_HD Pack<T, N * channels> sample_pack(int y, int x,
                                                              bool /*whole_units*/) const {
    if constexpr (N > 1) {
      const int row = inside(y - offset.y, size.height, border);
      const int column = x - offset.x;
      if (row < 0 || (border == Border::constant && (column <= -N || column >= size.width))) {
        return gather<N>([this](int /*i*/) { return value; });
      }
      int start = least(greatest(column, 0), size.width - N);
      if (start >= 0 && (start == column || border == Border::constant)) {
        const auto fetched = this->reader.template fetch<N, AccessMode::narrow>(row, start);
        Pixel<T, channels> units[N];
        PITCHMAT_UNROLL
        for (int i = 0; i < N; ++i) {
          units[i] = this->reader.template at<N>(fetched, i);
        }
        PITCHMAT_NO_UNROLL
        for (; start < column; ++start) {
          push_back_unit(units, value);
        }
        PITCHMAT_NO_UNROLL
        for (; start > column; --start) {
          push_front_unit(units, value);
        }
        return pack_of(units);
      }
    }
    return gather_in_a_loop<N>([&](int i) { return sample<AccessMode::narrow>(y, x + i); });
  }

  /// Whether a pack lies in the operand, with room for the words round it.
  [[nodiscard]] PITCHMAT_HD bool is_run(int y, std::int64_t x, int count) const {
    const std::int64_t column = x - offset.x;
    return y >= offset.y && y - offset.y < size.height && column >= count &&
           column + count + count <= size.width;
  }

  template <int N>
  [[nodiscard]] PITCHMAT_HD Pack<T, N * channels> run(int y, std::int64_t x) const {
    return pack_units<T, channels, N>(
        this->reader,
        this->reader.template fetch<N, AccessMode::shifted>(y - offset.y, x - offset.x));
  }
};

template <class Real, int, class Node>
auto lower(const Flipped<Node>& node, Binding& binding) {
  auto reader = lower_remapped<Real>(node, binding);
  return FlipReader<decltype(reader)>{reader, node.from, node.flip != Flip::vertical,
                                      node.flip != Flip::horizontal};
}

template <class Real, int, class Node>
auto lower(const Cropped<Node>& node, Binding& binding) {
  return CropReader<RemappedReader<Real, Node>>{lower_remapped<Real>(node, binding), node.origin};
}

template <class Real, int, class Node>
auto lower(const Transposed<Node>& node, Binding& binding) {
  return gather_reader(
      TransposeSampler<RemappedReader<Real, Node>>{{lower_remapped<Real>(node, binding)}});
}

template <class Real, int, class Node>
auto lower(const Rotated<Node>& node, Binding& binding) {
  return gather_reader(RotateSampler<RemappedReader<Real, Node>>{
      {lower_remapped<Real>(node, binding)}, node.from, node.rotation});
}

template <class Real, int, class Node>
auto lower(const Padded<Node>& node, Binding& binding) {
  return GatherReader<PadSampler<RemappedReader<Real, Node>>>{
      {},
      {{lower_remapped<Real>(node, binding)},
       node.from,
       {node.margins.left, node.margins.top},
       node.border,
       saturate_cast<ValueOf<Node, Real>>(node.value)}};
}

}  // namespace detail
PITCHMAT_END_NAMESPACE
