#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "pitchmat/backend/launch.hpp"
#include "pitchmat/core/config.hpp"
#include "pitchmat/engine/binding.hpp"
#include "pitchmat/engine/driver.hpp"
#include "pitchmat/engine/map.hpp"
#include "pitchmat/engine/reduce/scratch.hpp"
#include "pitchmat/engine/tuning.hpp"
#include "pitchmat/memory/device_allocation.hpp"
#include "pitchmat/runtime/call.hpp"

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

/// Finds the tile that a block belongs to, and runs it from shared memory. In global memory it
/// would be loaded again after every store, and a copy in each thread takes too many registers.
template <class Tile>
struct BatchTile {
  struct alignas(16) Item {
    Tile tile;
    std::uint32_t first_block;
    std::uint32_t blocks;  ///< Of the tile.
  };

  static constexpr int threads = tuning::threads_per_block;
  static constexpr int phases = 2;
  static constexpr int resident_blocks = 0;

  const Item* items;
  std::uint32_t count;
  std::uint32_t share;  ///< How many of its tile's blocks each block of the launch stands for.
  std::uint32_t blocks_each;  ///< The blocks of the launch for each item, or 0 if those differ.

  struct Registers {
    std::uint32_t block;
    std::uint32_t thread;
  };

  static PITCHMAT_HD void start(std::uint32_t block, std::uint32_t thread, Registers& own) {
    own = {block, thread};
  }

  template <int>
  static PITCHMAT_HD bool needs(const Registers& /*own*/) {
    return true;
  }

  template <int Phase>
  PITCHMAT_HD void run(const Registers& own, unsigned char* shared) const {
    if constexpr (Phase == 0) {
      const auto* const item = reinterpret_cast<const unsigned char*>(find(own.block));
      PITCHMAT_NO_UNROLL
      for (std::uint32_t at = 16 * own.thread; at < sizeof(Item); at += 16 * threads) {
        backend::store_word<AddressSpace::shared>(shared + at, backend::load_word<16>(item + at));
      }
    } else {
      const Item& item = *reinterpret_cast<const Item*>(shared);
      const std::uint32_t first = (own.block - item.first_block) * share;
      const std::uint32_t end = least(first + share, item.blocks);
      PITCHMAT_NO_UNROLL
      for (std::uint32_t block = first; block < end; ++block) {
        item.tile(block, own.thread);
      }
    }
  }

 private:
  [[nodiscard]] PITCHMAT_HD const Item* find(std::uint32_t block) const {
    if (blocks_each != 0) {
      return items + (block / blocks_each);
    }
    const Item* item = items;
    for (std::uint32_t left = count; left > 1; left -= left / 2) {
      item += item[left / 2].first_block <= block ? left / 2 : 0;
    }
    return item;
  }
};

/// The table of a batch's tiles in device memory. Keep it until its kernel has been queued.
class DeviceTable {
 public:
  /// A graph keeps a table of its own, which is sent only once. Otherwise a small table goes to the
  /// stream's workspace, which saves the driver's time to allocate and free it.
  PITCHMAT_NOINLINE DeviceTable(const void* table, std::size_t bytes, Binding& binding) {
    const Call& call = binding.call();
    data_ = call.captured() || bytes > tuning::batch_workspace_bytes
                ? binding.temporary(bytes)
                : workspace_.emplace(bytes, call).data();
    initialize_temporary(
        call, [&](NativeStream stream) { backend::send_arguments(table, bytes, data_, stream); });
  }

  [[nodiscard]] const void* data() const { return data_; }

 private:
  std::optional<Workspace> workspace_;
  void* data_;
};

/// Converts to what a function returns. Passed to `emplace_back`, it has that value built in the
/// vector's own memory. An item has hundreds of bytes, and copying them is much of a batch's time.
template <class Make>
struct InPlace {
  Make make;

  operator decltype(std::declval<const Make&>()())() const { return make(); }
};

template <class T, class Make>
T& append_in_place(std::vector<T>& all, Make make) {
  return all.emplace_back(InPlace<Make>{make});
}

/// The `LaunchFunction` for any number of assignments of one type.
template <class Node, class Target>
void launch_batch(const Assignment* assignments, std::size_t count, Binding& binding) {
  PlanCache plans;
  const auto tile_of = [&](const Assignment& assignment) {
    binding.start_item(assignment.item);
    try {
      return make_tile(*static_cast<const Node*>(assignment.node),
                       *static_cast<const Target*>(assignment.target), assignment.result.size,
                       binding, &plans);
    } catch (...) {
      rethrow_naming_item(assignment.item);
    }
  };
  using Batch = BatchTile<decltype(tile_of(*assignments))>;
  using Item = typename Batch::Item;
  std::vector<Item> items;
  items.reserve(count);
  std::uint64_t all_blocks = 0;
  for (std::size_t i = 0; i < count; ++i) {
    if (!assignments[i].result.size.empty()) {
      Item& item = append_in_place(items, [&] { return Item{tile_of(assignments[i]), 0, 0}; });
      item.blocks = item.tile.plan.blocks();
      all_blocks += item.blocks;
    }
  }
  const std::uint32_t share = tuning::batch_share(all_blocks);
  std::uint32_t blocks = 0;
  bool alike = true;
  for (Item& item : items) {
    item.first_block = blocks;
    blocks += divide_up(item.blocks, share);
    alike = alike && item.blocks == items[0].blocks;
  }

  const DeviceTable table(items.data(), items.size() * sizeof(Item), binding);
  const Batch batch{static_cast<const Item*>(table.data()),
                    static_cast<std::uint32_t>(items.size()), share,
                    alike ? divide_up(items[0].blocks, share) : 0};
  const Call& call = binding.call();
  backend::launch_in_phases(batch, blocks, sizeof(Item), call.device(), call.stream());
}

/// `source(i)` as an expression. If it is a temporary one already, it is not copied.
template <class MakeSource>
auto expression_for(MakeSource& source, int i) {
  using Source = decltype(source(i));
  if constexpr (is_expression<Bare<Source>>) {
    return source(i);
  } else {
    return Expression<NodeOf<Source>>{node_of(source(i))};
  }
}

/// The same for a destination.
template <class MakeDestination>
auto destination_for(MakeDestination& destination, int i) {
  if constexpr (is_compound_destination<Bare<decltype(destination(i))>>) {
    return destination(i);
  } else {
    return Destination<decltype(destination_of(destination(i)))>{destination_of(destination(i))};
  }
}

/// Writes `source(i)` to `destination(i)` for each i, in one launch.
template <class MakeSource, class MakeDestination>
void map_batch(const char* operation, int count, MakeSource& source, MakeDestination& destination,
               const Stream& stream) {
  using Node = NodeOf<decltype(source(0))>;
  using Target = decltype(destination_of(destination(0)));
  struct Operands {
    Expression<Node> from;
    Destination<Target> to;
  };
  // The assignments point into the operands, which therefore must never move.
  std::vector<Operands> operands;
  operands.reserve(static_cast<std::size_t>(count));
  std::vector<Assignment> assignments;
  assignments.reserve(static_cast<std::size_t>(count));
  for (int i = 0; i < count; ++i) {
    try {
      Operands& own = append_in_place(operands, [&] {
        return Operands{expression_for(source, i), destination_for(destination, i)};
      });
      append_in_place(assignments, [&] {
        return assignment_of(operation, own.from.node, own.to.target);
      }).item = i;
    } catch (...) {
      rethrow_naming_item(i);
    }
  }
  drive(operation, assignments.data(), assignments.size(), stream, &launch_batch<Node, Target>);
}

}  // namespace detail
PITCHMAT_END_NAMESPACE
