#pragma once

#include <cstddef>
#include <cstdint>

#include "pitchmat/backend/intrinsics.hpp"
#include "pitchmat/backend/word.hpp"
#include "pitchmat/core/config.hpp"
#include "pitchmat/core/geometry.hpp"
#include "pitchmat/core/meta.hpp"
#include "pitchmat/core/pixel.hpp"
#include "pitchmat/engine/gather.hpp"
#include "pitchmat/engine/pack.hpp"
#include "pitchmat/engine/pack_access.hpp"
#include "pitchmat/engine/sample/source_span.hpp"
#include "pitchmat/engine/sample/tile_grid.hpp"

// Tiles of 8-bit pixels in shared memory: how a block fills one from the source, reads pixels at
// any offset in it, and stores one to the result.

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

template <int C>
using ByteSource = PackedSource<std::uint8_t, C, 16>;

/// The shape of a tile of the source.
struct SourceTile {
  int words = 0;  ///< The most 16-byte words that a row's span takes.
  int pitch = 0;
  int rows = 0;
  int columns = 1;  ///< The words of a row that a block copies at once.
  int rows_at_once = 0;
  SmallDivisor by_columns;

  SourceTile() = default;
  SourceTile(int word_count, int row_pitch, int row_count, int threads)
      : words(word_count),
        pitch(row_pitch),
        rows(row_count),
        columns(least(words, threads)),
        rows_at_once(threads / columns),
        by_columns(columns) {}

  /// `load_bytes` may read one word past the last row.
  [[nodiscard]] PITCHMAT_HD int bytes() const { return (rows * pitch) + 16; }

  /// Starts to copy a span from `count` rows, of which the ith is `source_row(i)`. An element at
  /// the edges comes from `source_element(element)`. `backend::finish_copies_to_shared` waits for
  /// it.
  template <int Threads, int C, class Row, class Element>
  PITCHMAT_HD void copy(const ByteSource<C>& source, const SourceSpan& span, int count,
                        const Row& source_row, const Element& source_element, int thread,
                        unsigned char* tile) const {
    const int first_row = by_columns.divide(thread);
    const int first = span.body_begin + (16 * (thread - (first_row * columns)));
    PITCHMAT_NO_UNROLL
    for (int element = first; element < span.body_end && first_row < rows_at_once;
         element += 16 * Threads) {
      if (source.shifted()) {
        constexpr int in_flight = 3;
        PITCHMAT_NO_UNROLL
        for (int row = first_row; row < count; row += in_flight * rows_at_once) {
          Pack<std::uint8_t, 16> loaded[in_flight];
          PITCHMAT_UNROLL
          for (int i = 0; i < in_flight; ++i) {
            loaded[i] = source.template load<AccessMode::shifted>(
                source_row(least(row + (i * rows_at_once), count - 1)), element);
          }
          PITCHMAT_UNROLL
          for (int i = 0; i < in_flight; ++i) {
            if (const int own = row + (i * rows_at_once); own < count) {
              store_pack<AccessMode::aligned, AddressSpace::shared>(
                  tile + ((own * pitch) + element - span.origin), loaded[i]);
            }
          }
        }
      } else {
        PITCHMAT_NO_UNROLL
        for (int row = first_row; row < count; row += rows_at_once) {
          backend::start_copy_to_shared(tile + ((row * pitch) + element - span.origin),
                                        source.address(source_row(row), element));
        }
      }
    }
    copy_edges<Threads>(source, span, count, source_row, source_element, thread, tile);
  }

  /// Starts to copy the words that hold `length` bytes of each of `count` consecutive, aligned
  /// rows. A warp takes a row at a time, which needs far fewer instructions than `copy`.
  template <int Threads>
  PITCHMAT_HD void copy_words(const unsigned char* from, std::uint32_t from_pitch, int length,
                              int count, int thread, unsigned char* tile) const {
    constexpr int warps = Threads / 32;
    const int warp = thread / 32;
    const std::uint64_t row = std::uint64_t{static_cast<std::uint32_t>(warp)} * from_pitch;
    PITCHMAT_NO_UNROLL
    for (int at = 16 * (thread % 32); at < length; at += backend::warp_copy_bytes) {
      backend::start_warp_copies(tile, (warp * pitch) + at, warps * pitch, count * pitch,
                                 from + (row + static_cast<std::uint32_t>(at)),
                                 std::uint64_t{from_pitch} * warps, length - at);
    }
  }

  /// The part of `copy` for the elements outside the span's body.
  template <int Threads, int C, class Row, class Element>
  PITCHMAT_HD void copy_edges(const ByteSource<C>& source, const SourceSpan& span, int count,
                              const Row& source_row, const Element& source_element, int thread,
                              unsigned char* tile) const {
    // A warp takes a row's edges. Each load waits behind the body's, so several go together.
    constexpr int warps = Threads / 32;
    constexpr int together = 7;
    const int edges = span.edges();
    PITCHMAT_NO_UNROLL
    for (int i = thread % 32; i < edges; i += 32) {
      const int element = span.edge(i);
      const unsigned char* const from = source.address(0, source_element(element));
      unsigned char* const to = tile + (element - span.origin);
      PITCHMAT_NO_UNROLL
      for (int row = thread / 32; row < count; row += together * warps) {
        Word<1> loaded[together];
        PITCHMAT_UNROLL
        for (int k = 0; k < together; ++k) {
          const auto y =
              static_cast<std::uint32_t>(source_row(least(row + (k * warps), count - 1)));
          loaded[k] = backend::load_word<1>(from + (std::uint64_t{y} * source.rows().pitch));
        }
        PITCHMAT_UNROLL
        for (int k = 0; k < together; ++k) {
          if (const int own = row + (k * warps); own < count) {
            backend::store_word<AddressSpace::shared>(to + (std::ptrdiff_t{own} * pitch),
                                                      loaded[k]);
          }
        }
      }
    }
  }
};

/// Fills rows of `words` 16-byte words with one colour. A row starts at this channel.
template <int Threads, int C>
PITCHMAT_HD void fill_tile(unsigned char* tile, int rows, int words,
                           const Pixel<std::uint8_t, C>& color, int channel, int thread) {
  const std::uint32_t bytes = pack_of<std::uint8_t, C, 1>({color}).bits[0];
  PITCHMAT_NO_UNROLL
  for (int word = thread % 32; word < words; word += 32) {
    Word<16> pattern;
    PITCHMAT_UNROLL
    for (int i = 0; i < 4; ++i) {
      constexpr std::uint32_t cycle =
          C == 1 ? 0 : (C == 2 ? 0x10101010 : (C == 3 ? 0x10210210 : 0x32103210));
      pattern.parts[i] =
          backend::permute_bytes(bytes, 0, cycle >> (4 * ((channel + (16 * word) + (4 * i)) % C)));
    }
    PITCHMAT_NO_UNROLL
    for (int row = thread / 32; row < rows; row += Threads / 32) {
      backend::store_word<AddressSpace::shared>(
          tile + (std::ptrdiff_t{16} * ((row * words) + word)), pattern);
    }
  }
}

/// The `Bytes` bytes at any offset from an aligned address, read as the aligned words round them.
/// Up to four bytes after them, and three before, are read too. `Grain` divides the offset.
template <int Bytes, int Grain, AddressSpace Where>
PITCHMAT_HD Pack<std::uint8_t, divide_up(Bytes, 4) * 4> load_bytes(const unsigned char* word,
                                                                   std::uint32_t offset) {
  constexpr int slack = Grain % 4 == 0 ? 0 : (Grain % 2 == 0 ? 2 : 3);
  constexpr int count = divide_up(Bytes + slack, 4);
  std::uint32_t words[count];
  PITCHMAT_UNROLL
  for (std::ptrdiff_t i = 0; i < count; ++i) {
    words[i] = backend::load_word<4, Where>(word + (4 * i)).parts[0];
  }
  Pack<std::uint8_t, divide_up(Bytes, 4) * 4> bytes;
  PITCHMAT_UNROLL
  for (int i = 0; i < divide_up(Bytes, 4); ++i) {
    bytes.bits[i] =
        slack == 0 ? words[i]
                   : backend::funnel_shift(words[i], words[least(i + 1, count - 1)], 8 * offset);
  }
  return bytes;
}

/// A block's part of the result, `Width` pixels wide, on its way out through shared memory. Threads
/// may then compute whichever pixels suit them, and the stores are still whole aligned words.
template <int C, int Width, int Threads>
struct ResultTile {
  static constexpr int pitch = Width * C;
  static constexpr int words = pitch / 16;
  static_assert(words <= Threads);

  static constexpr int bytes(int rows) { return rows * pitch; }

  /// Stores a thread's column of words, where byte `begin` of the tile goes to `first` and that
  /// leaves every word aligned.
  static PITCHMAT_HD void store_words(const unsigned char* tile, unsigned char* first, int begin,
                                      std::uint32_t to_pitch, int rows, int thread) {
    constexpr std::uint32_t rows_at_once = Threads / words;
    const auto own = static_cast<std::uint32_t>(thread);
    const std::uint32_t row = own / words;
    if (row >= rows_at_once) {
      return;
    }
    std::uint64_t offset = (std::uint64_t{row} * to_pitch) +
                           ((16 * own) - (row * pitch) - static_cast<std::uint32_t>(begin));
    PITCHMAT_NO_UNROLL
    for (int i = 16 * thread; i < rows * pitch; i += rows_at_once * pitch) {
      backend::store_word(first + offset, backend::load_word<16, AddressSpace::shared>(tile + i));
      offset += std::uint64_t{to_pitch} * rows_at_once;
    }
  }

  /// Stores the tile whose top-left pixel is `corner`, less what lies outside the result.
  static PITCHMAT_HD void store(const unsigned char* tile, const ResultRows& to, Point corner,
                                int height, int thread) {
    const int rows = least(height, to.size.height - corner.y);
    const int begin = greatest(-corner.x, 0) * C;
    const int end = least(Width, to.size.width - corner.x) * C;
    unsigned char* const first = to.row(corner.y) + (std::ptrdiff_t{corner.x} * C + begin);
    const auto row_at = [&](int row) {
      return first + (std::uint64_t{static_cast<std::uint32_t>(row)} * to.pitch);
    };
    const auto head_of = [&](int row) {
      return least(static_cast<int>((0 - reinterpret_cast<std::uintptr_t>(row_at(row))) % 16),
                   end - begin);
    };
    if (((reinterpret_cast<std::uintptr_t>(first) - begin) | to.pitch) % 16 == 0) {
      const int at = 16 * (thread % words);
      if (at >= begin && at + 16 <= end) {
        store_words(tile, first, begin, to.pitch, rows, thread);
      }
      if ((begin | end) % 16 == 0) {
        return;
      }
    } else {
      using Run = Pack<std::uint8_t, 16>;
      PITCHMAT_NO_UNROLL
      for (int i = thread; i < rows * words; i += Threads) {
        const int row = i / words;
        const int at = head_of(row) + (16 * (i % words));
        if (at + 16 <= end - begin) {
          store_pack<AccessMode::aligned>(row_at(row) + at,
                                          load_pack<Run, AccessMode::shifted, AddressSpace::shared>(
                                              tile + ((row * pitch) + begin + at)));
        }
      }
    }
    // Half of a warp takes the bytes before a row's words, and half those after.
    const int lane = thread % 32;
    PITCHMAT_NO_UNROLL
    for (int row = thread / 32; row < rows; row += Threads / 32) {
      const int head = head_of(row);
      const int at = lane < 16 ? lane : head + ((end - begin - head) & -16) + lane - 16;
      if (at < (lane < 16 ? head : end - begin)) {
        row_at(row)[at] = tile[(row * pitch) + begin + at];
      }
    }
  }
};

}  // namespace detail
PITCHMAT_END_NAMESPACE
