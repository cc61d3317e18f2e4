#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "pitchmat/core/builtins.hpp"
#include "pitchmat/core/config.hpp"
#include "pitchmat/core/depth.hpp"
#include "pitchmat/core/error.hpp"
#include "pitchmat/core/meta.hpp"
#include "pitchmat/engine/pack.hpp"
#include "pitchmat/engine/thread_map.hpp"
#include "pitchmat/engine/tuning.hpp"

// How the units of a matrix are divided among threads.
//
// Every row has the same number of whole, aligned packs: its body. The units before and after are
// its edges, so every row has the same number of those too. Edges go to threads of their own, a
// unit at a time, and the threads of the body never test for a row's end.

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

/// The matrix that packs are aligned in: the destination, or a reduction's widest source.
struct Anchor {
  std::uintptr_t address = 0;
  std::size_t pitch = 0;
  int unit_bytes = 0;  ///< 0 if there is no such matrix.

  /// Whether a pack of `N` units that starts at unit `x` of row `y` is aligned.
  template <int N>
  [[nodiscard]] bool aligned(int y, std::int64_t x) const {
    const std::uintptr_t at = address + (static_cast<std::uint32_t>(y) * pitch) +
                              static_cast<std::uintptr_t>(x * unit_bytes);
    return at % static_cast<std::uint32_t>(word_bytes(N * unit_bytes)) == 0;
  }

  /// Orders anchors so that the greatest has the widest accesses, which gain most from alignment.
  friend PITCHMAT_HD bool operator<(const Anchor& a, const Anchor& b) {
    return a.unit_bytes < b.unit_bytes;
  }
};

/// The number of rows, and of units in each.
struct Extent {
  int rows;
  std::int64_t length;
};

/// Which thread takes which units, for one launch.
struct Plan {
  ThreadMap body;
  ThreadMap edges;
  std::uint32_t edge_blocks = 0;
  std::uint64_t edge_share = 0;  ///< The fraction of blocks that take edges, times 2^32.
  std::uint32_t margin = 0;      ///< The units that every row keeps clear at each end of its body.
  // After the margin, a row has a head of units before its first aligned pack. These are the head's
  // length in row 0, its change from each row to the next, and the alignment in units, less one.
  std::uint32_t head = 0;
  std::uint32_t head_step = 0;
  std::uint32_t head_mask = 0;
  bool shifted = false;  ///< Whether some source is misaligned, and so read with shifts.

  /// The unit where a row's body begins.
  [[nodiscard]] PITCHMAT_HD std::uint32_t begin(int y) const {
    return margin + ((head + (static_cast<std::uint32_t>(y) * head_step)) & head_mask);
  }

  [[nodiscard]] PITCHMAT_NOINLINE std::uint32_t blocks() const {
    return edge_blocks + body.blocks();
  }

  /// Edge blocks are spread among the others, each a little ahead of its rows' bodies, so that a
  /// sector that the two share is still in the cache.
  [[nodiscard]] PITCHMAT_HD std::uint32_t edge_blocks_before(std::uint32_t block) const {
    return static_cast<std::uint32_t>(((block * edge_share) + highest<std::uint32_t>) >> 32);
  }
};

/// The compile-time choices of a kernel that its plan has to match.
struct TilePolicy {
  int pack;  ///< The units in one pack.
  int packs_per_thread;
  bool down_columns;
  std::size_t body_alignment = tuning::line_bytes;  ///< In bytes, for a long row.
};

/// Reductions count on an image having no more units than this.
inline constexpr std::int64_t most_units = std::int64_t{1} << 40;

/// Refuses a plan that is too large for one launch, and otherwise fills in its block counts.
inline void complete(Plan& plan, Extent extent) {
  if (!plan.body.possible() || !plan.edges.possible() ||
      Int128{extent.rows} * extent.length > most_units) {
    throw InvalidArgument(failure("launch", extent.rows, " rows of ", extent.length,
                                  " values are too many for one call; split the matrix"));
  }
  plan.edge_blocks = plan.edges.blocks();
  if (plan.edge_blocks != 0) {
    plan.edge_share = (std::uint64_t{plan.edge_blocks} << 32) / plan.blocks();
  }
}

/// The plan for rows that no pack can be aligned in: every unit belongs to the edges.
PITCHMAT_COLD inline Plan plan_without_packs(Extent extent, TilePolicy policy) {
  Plan plan;
  plan.edges =
      ThreadMap(extent.rows, extent.length, tuning::edge_units_per_thread, policy.down_columns);
  complete(plan, extent);
  return plan;
}

/// The plan whose packs are aligned in the anchor. If `shifted`, a pack's width is kept clear at
/// each end of the body, so that the words read round a misaligned source stay inside its row.
PITCHMAT_NOINLINE inline Plan make_plan(Extent extent, Anchor anchor, TilePolicy policy,
                                        bool shifted) {
  const int pack = policy.pack;
  // The widest word that divides one unit. It and the pack are powers of two, so shifts stand in
  // for divisions, which would be a good part of a small call's time.
  const auto grain = static_cast<std::size_t>(word_bytes(greatest(anchor.unit_bytes, 1)));
  const std::size_t pitch = extent.rows > 1 ? anchor.pitch : 0;
  // Every path returns this one object, so it is built in the caller's place. Copying a struct
  // whose fields have just been written stalls the processor.
  Plan plan;
  if (((anchor.address | pitch) & (grain - 1)) != 0) {
    plan = plan_without_packs(extent, policy);
    return plan;
  }

  // Warps that start mid-line share lines with their neighbours. Avoiding that lengthens the
  // edges, so short rows are aligned less. So are rows read down columns, which have to begin
  // together.
  std::int64_t alignment = pack;
  while (!policy.down_columns &&
         static_cast<std::size_t>(alignment) * grain < policy.body_alignment &&
         32 * alignment <= extent.length) {
    alignment *= 2;
  }

  // How many units must be added to this offset to align it. A unit is one grain or three, and
  // dividing by three modulo a power of two is multiplying by its inverse.
  const auto units_to_align = [&](std::size_t bytes) {
    constexpr std::uint32_t inverse_of_three = 0xAAAAAAAB;
    return (0 - static_cast<std::uint32_t>(bytes >> builtin::lowest_bit(grain))) *
           (anchor.unit_bytes % 3 == 0 ? inverse_of_three : 1);
  };
  plan.shifted = shifted;
  plan.margin = shifted ? static_cast<std::uint32_t>(pack) : 0;
  plan.head_mask = static_cast<std::uint32_t>(alignment - 1);
  plan.head = units_to_align(anchor.address) - plan.margin;
  plan.head_step = units_to_align(pitch) & plan.head_mask;

  const std::int64_t latest = plan.head_step == 0 ? plan.begin(0) : plan.margin + plan.head_mask;
  const std::int64_t packs = greatest<std::int64_t>(extent.length - latest - plan.margin, 0) >>
                             builtin::lowest_bit(static_cast<unsigned>(pack));
  plan.body = ThreadMap(extent.rows, packs, policy.packs_per_thread, policy.down_columns);
  plan.edges = ThreadMap(extent.rows, extent.length - (packs * pack), tuning::edge_units_per_thread,
                         policy.down_columns);
  complete(plan, extent);
  return plan;
}

/// Remembers the last plan for one kernel. The items of a batch mostly have the same size and
/// alignment, and so the same plan.
class PlanCache {
 public:
  /// The same as `make_plan`. The policy and the size of a unit must be the same at every call.
  const Plan& get(Extent extent, const Anchor& anchor, const TilePolicy& policy, bool shifted) {
    Entry& last = entries_[shifted ? 1 : 0];
    // No body is aligned to more than a line.
    const std::uintptr_t offset = anchor.address % tuning::line_bytes;
    if (extent.rows != last.extent.rows || extent.length != last.extent.length ||
        anchor.pitch != last.pitch || offset != last.offset) {
      last = {extent, anchor.pitch, offset, make_plan(extent, anchor, policy, shifted)};
    }
    return last.plan;
  }

 private:
  struct Entry {
    Extent extent;
    std::size_t pitch;
    std::uintptr_t offset;
    Plan plan;
  };

  Entry entries_[2]{};
};

/// The most units that a continuous matrix may have and still be planned as one row.
inline constexpr std::int64_t longest_run = highest<std::int32_t>;

/// A reader, a writer or an anchor with its type erased, for a plan to ask about its alignment.
struct AlignmentCheck {
  const void* part;
  bool (*aligned)(const void* part, int y, std::int64_t x);

  /// Whether every pack of the plan is aligned in this part. Alignment changes by the same amount
  /// from each row to the next, so two rows speak for all.
  [[nodiscard]] bool holds_throughout(const Plan& plan) const {
    return aligned(part, 0, plan.begin(0)) &&
           (plan.edges.rows == 1 || aligned(part, 1, plan.begin(1)));
  }
};

/// The function of an `AlignmentCheck` for packs of `N` units.
template <int N, class Part>
bool pack_is_aligned(const void* part, int y, std::int64_t x) {
  return static_cast<const Part*>(part)->template aligned<N>(y, x);
}

/// The plan for a kernel with these readers and writers: unshifted if all of them are aligned with
/// the anchor. `continuous` lets the rows be joined into one.
PITCHMAT_NOINLINE inline Plan choose_plan(Extent extent, bool continuous, const Anchor& anchor,
                                          const TilePolicy& policy,
                                          std::initializer_list<AlignmentCheck> parts,
                                          PlanCache* cache = nullptr) {
  if (continuous && Int128{extent.rows} * extent.length <= longest_run) {
    extent = {1, extent.length * extent.rows};
  }
  const auto make = [&](bool shifted) {
    return cache != nullptr ? cache->get(extent, anchor, policy, shifted)
                            : make_plan(extent, anchor, policy, shifted);
  };
  Plan plan = make(false);
  for (const AlignmentCheck& part : parts) {
    if (!part.holds_throughout(plan)) {
      plan = make(true);
      break;
    }
  }
  return plan;
}

/// The same for `Tile::policy`.
template <class Tile, class... Parts>
Plan plan_for(Extent extent, bool continuous, const Anchor& anchor, const Parts&... parts) {
  return choose_plan(extent, continuous, anchor, Tile::policy,
                     {{&parts, &pack_is_aligned<Tile::policy.pack, Parts>}...});
}

}  // namespace detail
PITCHMAT_END_NAMESPACE
