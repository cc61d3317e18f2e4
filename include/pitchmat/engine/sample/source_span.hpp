#pragma once

#include <cstddef>
#include <cstdint>

#include "pitchmat/backend/word.hpp"
#include "pitchmat/core/config.hpp"
#include "pitchmat/core/meta.hpp"
#include "pitchmat/engine/pack.hpp"
#include "pitchmat/engine/pack_access.hpp"
#include "pitchmat/engine/sample/tile_grid.hpp"

// The part of each source row that a block reads. Most of it is a body of whole packs. What lies
// too near the row's ends for a pack, or beyond them, is read an element at a time by other
// threads.

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

/// All of these count elements from the start of a row.
struct SourceSpan {
  int origin;  ///< What goes to the start of a row in shared memory. It is aligned in the source.
  int begin;
  int end;
  int body_begin;
  int body_end;

  [[nodiscard]] PITCHMAT_HD int left_edge() const {
    return greatest(least(body_begin, end) - begin, 0);
  }

  /// The number of elements outside the body.
  [[nodiscard]] PITCHMAT_HD int edges() const {
    return left_edge() + greatest(end - greatest(body_end, begin), 0);
  }

  /// The `i`th of those.
  [[nodiscard]] PITCHMAT_HD int edge(int i) const {
    return i < left_edge() ? begin + i : end - edges() + i;
  }
};

/// An image of `C` channels that is read in packs of `Run` elements.
template <class T, int C, int Run>
class PackedSource {
 public:
  using Loaded = Pack<T, Run>;
  static constexpr int word = Loaded::word / Loaded::element;

  explicit PackedSource(const SourceRows& rows)
      : rows_(rows),
        shifted_(!rows.rows_agree(Loaded::word)),
        phase_(rows.misalignment(Loaded::word) / Loaded::element),
        first_(-phase_ + divide_up(phase_ + (shifted_ ? word : 0), word) * word),
        limit_((rows.size.width * C) - (shifted_ ? word : 0)) {}

  /// The most packs that cover this many pixels, from an aligned origin.
  static int packs_for(int pixels) { return divide_up((pixels * C) + word - 1, Run); }

  [[nodiscard]] PITCHMAT_HD const SourceRows& rows() const { return rows_; }

  /// Whether rows differ in alignment, so that packs are read as `AccessMode::shifted`.
  [[nodiscard]] PITCHMAT_HD bool shifted() const { return shifted_; }

  /// Where the first row's word that holds this element starts.
  [[nodiscard]] PITCHMAT_HD int word_start(int element) const {
    return element - ((element + phase_) & (word - 1));
  }

  /// The span from pixel `first` to pixel `last`.
  [[nodiscard]] PITCHMAT_HD SourceSpan span(int first, int last) const {
    const int begin = first * C;
    const int end = (last + 1) * C;
    const int origin = word_start(begin);
    // The body starts a whole number of packs from the origin.
    const int body = origin + ((greatest(first_ - origin, 0) + Run - 1) & -Run);
    const int length = greatest(least(end + Run - 1, limit_) - body, 0) & -Run;
    return {origin, begin, end, body, body + length};
  }

  [[nodiscard]] PITCHMAT_HD const unsigned char* address(int y, int element) const {
    return rows_.row(y) + (static_cast<std::uint32_t>(element) * sizeof(T));
  }

  template <AccessMode How>
  [[nodiscard]] PITCHMAT_HD Loaded load(int y, int element) const {
    return load_pack<Loaded, How>(address(y, element));
  }

  [[nodiscard]] PITCHMAT_HD T load_one(int y, int element) const {
    return load_pack<Pack<T, 1>, AccessMode::narrow>(address(y, element)).get(0);
  }

  /// Asks the cache for a span of `count` rows, as far as they lie in the image. A block that
  /// shrinks does so for the one that will take its place, which saves about 3%.
  template <int Threads>
  PITCHMAT_HD void prefetch(const SourceSpan& span, int top, int count, int thread) const {
    constexpr int line = tuning::line_bytes / sizeof(T);
    constexpr int lanes = 8;
    const int end = least(span.end, rows_.size.width * C);
    PITCHMAT_NO_UNROLL
    for (int y = greatest(top, 0) + (thread / lanes); y < least(top + count, rows_.size.height);
         y += Threads / lanes) {
      PITCHMAT_NO_UNROLL
      for (int at = greatest(span.begin, 0) + (thread % lanes * line); at < end;
           at += lanes * line) {
        backend::prefetch(reinterpret_cast<std::uintptr_t>(address(y, at)));
      }
    }
  }

  /// The element of the row that stands for one that may be outside it.
  template <class Axis>
  static PITCHMAT_HD int inside_row(const Axis& across, int element) {
    const int pixel = element < 0 ? -divide_up(-element, C) : element / C;
    return element + ((across.source(pixel) - pixel) * C);
  }

 private:
  SourceRows rows_;
  bool shifted_;
  int phase_;
  int first_;  ///< The first element at which a pack may start.
  int limit_;  ///< Where packs have to end.
};

}  // namespace detail
PITCHMAT_END_NAMESPACE
