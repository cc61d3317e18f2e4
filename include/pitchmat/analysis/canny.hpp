#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#include "pitchmat/analysis/canny_ridges.hpp"
#include "pitchmat/analysis/driver.hpp"
#include "pitchmat/analysis/union_find.hpp"
#include "pitchmat/backend/bits.hpp"
#include "pitchmat/backend/block.hpp"
#include "pitchmat/backend/intrinsics.hpp"
#include "pitchmat/backend/word.hpp"
#include "pitchmat/core/config.hpp"
#include "pitchmat/core/error.hpp"
#include "pitchmat/core/geometry.hpp"
#include "pitchmat/core/meta.hpp"
#include "pitchmat/core/view.hpp"
#include "pitchmat/engine/reduce/scratch.hpp"

// Canny's edges in four launches, with OpenCV's integer arithmetic.
//   canny_ridges.hpp  from the source to two bitmaps: the weak and the strong local maxima
//   union_find.hpp    unites the weak ones, with those that touch a strong one as seeds
//   StoreEdges        writes the strong ones, and the runs whose sets are seeded

PITCHMAT_BEGIN_NAMESPACE

/// How the length of a gradient is measured: `|dx| + |dy|`, or `sqrt(dx * dx + dy * dy)`.
enum class GradientNorm : std::uint8_t { l1, l2 };

/// The parameters of `canny`. An edge has a gradient above the lower threshold all along, and above
/// the higher one somewhere. The two may come in either order.
struct CannyOptions {
  double low;
  double high;
  GradientNorm norm = GradientNorm::l1;
  int side = 3;  ///< Of Sobel's window: 3, 5 or 7. Not used if the derivatives are given.
};

namespace detail {

inline void check_canny(const char* operation, const CannyOptions& options) {
  checked_enum(operation, "norm of a gradient", options.norm, GradientNorm::l2);
  if (std::isnan(options.low) || std::isnan(options.high)) {
    throw_invalid_argument(operation, "a threshold is NaN");
  }
  if (options.side != 3 && options.side != 5 && options.side != 7) {
    throw_invalid_argument(operation, "the side of Sobel's window is ", options.side,
                           " but must be 3, 5 or 7");
  }
}

/// The weak pixels as the source of `UniteTiles`. Those that touch a strong one are the seeds.
struct WeakBits {
  static constexpr bool has_seeds = true;

  RunSets sets;
  const std::uint32_t* strong;

  PITCHMAT_HD SeededWord operator()(int x, int y) const {
    // This word stands in for those outside the image, so that no load waits behind a branch.
    const auto column = [&](int dx) {
      const std::uint32_t* const word = &strong[(y * sets.across) + x + dx];
      return word[y > 0 ? -sets.across : 0] | word[0] |
             word[y + 1 < sets.size.height ? sets.across : 0];
    };
    const bool has_right = x + 1 < sets.across;
    const std::uint32_t left = column(x > 0 ? -1 : 0) & (x > 0 ? ~0U : 0);
    const std::uint32_t middle = column(0);
    const std::uint32_t right = column(has_right ? 1 : 0) & (has_right ? ~0U : 0);
    return {sets.bits[(y * sets.across) + x], backend::funnel_shift(left, middle, 31) | middle |
                                                  backend::funnel_shift(middle, right, 1)};
  }
};

/// A thread finds the edges in one word. Then neighbouring threads store neighbouring packs, which
/// follow the destination's alignment, and so may end in the next word.
template <class T>
struct StoreEdges {
  static constexpr int threads = 256;
  static constexpr int resident_blocks = 4;
  static constexpr int words = threads - 1;  ///< In which a block's packs start.
  static constexpr int pack = 16;

  struct Shared {
    std::uint32_t edges[threads];
    Point places[threads];
  };

  RunSets sets;
  const std::uint32_t* strong;
  View<T> to;

  PITCHMAT_DEVICE void operator()(const backend::ThreadBlock<threads>& block) const {
    Shared& shared = *block.template shared<Shared>();
    const std::uint32_t first = block.index() * words;
    block.each([&](int thread) {
      const std::uint32_t word = first + thread;
      const auto across = static_cast<std::uint32_t>(sets.across);
      shared.places[thread] = {static_cast<int>(word % across * 32),
                               static_cast<int>(word / across)};
      shared.edges[thread] = word < sets.forest.words ? edges_in(word) : 0;
    });
    block.finally([&](int thread) {
      const auto count = static_cast<int>(least(sets.forest.words - first, std::uint32_t{words}));
      PITCHMAT_NO_UNROLL
      for (int word = thread / 2; word < count; word += threads / 2) {
        const Point at = shared.places[word];
        T* const row = to.ptr(at.y);
        const auto head = static_cast<int>((0 - reinterpret_cast<std::uintptr_t>(row)) % pack);
        const int bit = head + (thread % 2 * pack);
        if (at.x + bit < pack) {
          store(row, least(head, to.cols()), shared.edges[word]);
        }
        store(row + least(at.x + bit, to.cols()), to.cols() - at.x - bit,
              backend::funnel_shift(shared.edges[word], shared.edges[word + 1], bit));
      }
    });
  }

 private:
  [[nodiscard]] PITCHMAT_DEVICE std::uint32_t edges_in(std::uint32_t word) const {
    std::uint32_t edges = strong[word] | sets.marks[word];
    const std::uint32_t weak = sets.bits[word];
    for_each_bit_run(0, sets.undecided[word], [&](std::int32_t /*node*/, std::uint32_t run) {
      const int ordinal = run_at(weak, backend::lowest_bit(run));
      const int node = static_cast<int>(word * most_runs_in_word) + ordinal;
      edges |= sets.forest.find(node) == seeded ? run : 0;
    });
    return edges;
  }

  /// Stores a pixel for each of the lowest `count` bits, or an aligned pack if there are that many.
  static PITCHMAT_HD void store(T* pixels, int count, std::uint32_t edges) {
    if (count < pack) {
      PITCHMAT_NO_UNROLL
      for (int i = 0; i < count; ++i) {
        pixels[i] = ((edges >> i) & 1) != 0 ? 255 : 0;
      }
      return;
    }
    Word<pack> bytes;
    PITCHMAT_UNROLL
    for (int i = 0; i < 4; ++i) {
      // The product moves each of four bits to a byte of its own.
      bytes.parts[i] = ((((edges >> (4 * i)) & 0xF) * 0x00204081) & 0x01010101) * 0xFF;
    }
    backend::store_word(pixels, bytes);
  }
};

/// `to` is not empty. The thresholds are for the derivatives as `gradients` gives them.
template <class Gradients, class T>
void queue_canny(const Gradients& gradients, const View<T>& to, double low, double high,
                 GradientNorm norm, const Call& call) {
  ScratchLayout layout;
  const RunSetsLayout places(call.operation(), to.size(), layout);
  const auto strong_place = layout.add<std::uint32_t>(places.words());
  const Workspace workspace(layout.bytes(), call);
  const RunSets sets = places.in(workspace.data());
  std::uint32_t* const strong = strong_place.in(workspace.data());

  queue_ridges(gradients, to.size(), least(low, high), greatest(low, high),
               norm == GradientNorm::l2, sets.bits, strong, call);
  queue_union_find(DependentOn<WeakBits, T>{sets, strong}, sets, Connectivity::eight, call);
  using Store = StoreEdges<T>;
  queue_blocks(Store{sets, strong, to}, divide_up(places.words(), Store::words),
               sizeof(typename Store::Shared), call);
}

}  // namespace detail
PITCHMAT_END_NAMESPACE
