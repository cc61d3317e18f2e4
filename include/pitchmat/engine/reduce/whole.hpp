#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

#include "pitchmat/backend/backend.hpp"
#include "pitchmat/backend/collective.hpp"
#include "pitchmat/core/config.hpp"
#include "pitchmat/core/geometry.hpp"
#include "pitchmat/core/meta.hpp"
#include "pitchmat/core/pixel.hpp"
#include "pitchmat/engine/binding.hpp"
#include "pitchmat/engine/plan.hpp"
#include "pitchmat/engine/reduce/scratch.hpp"
#include "pitchmat/engine/reduce/source.hpp"
#include "pitchmat/engine/reduce/target.hpp"
#include "pitchmat/engine/reduce/tile.hpp"
#include "pitchmat/engine/tuning.hpp"
#include "pitchmat/engine/write_set.hpp"
#include "pitchmat/expr/selection.hpp"
#include "pitchmat/memory/pinned_allocation.hpp"
#include "pitchmat/runtime/call.hpp"
#include "pitchmat/runtime/stream.hpp"

// The driver that reduces a whole image in one launch. Both forms of a reduction name the same
// reducer and epilogue, and so share a kernel.

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

/// How many blocks to launch for a plan's threads, up to `most`. Blocks loop if there are too few,
/// so this is the fewest that need no more iterations than `most` would.
inline std::uint32_t blocks_for(std::uint64_t threads, std::uint64_t most) {
  const std::uint64_t tiles = divide_up(threads, tuning::reduce_threads);
  return tiles == 0 ? 0 : static_cast<std::uint32_t>(divide_up(tiles, divide_up(tiles, most)));
}

/// Fits a plan to a grid whose blocks are all resident and have room in the scratch memory for
/// their states. Sets the plan's number of edge blocks, and returns the number of body blocks.
PITCHMAT_NOINLINE inline std::uint32_t fit_to_grid(Plan& plan, bool down_columns,
                                                   std::size_t state_bytes,
                                                   const Scratch& scratch) {
  plan.edges = ThreadMap(static_cast<int>(plan.edges.rows), plan.edges.items,
                         tuning::reduce_edge_units_per_thread, down_columns);
  const std::size_t room = tuning::reduce_scratch_bytes / state_bytes;
  const auto resident = static_cast<std::size_t>(scratch.resident_blocks());
  plan.edge_blocks = blocks_for(plan.edges.threads, least(resident, room / 2));
  return blocks_for(plan.body.threads, least(resident, room - plan.edge_blocks));
}

template <class Reducer, class Node, class Mask, class Epilogue>
void queue_reduction(const Selection<Node, Mask>& selection, Size size, const Epilogue& epilogue,
                     const Results& results, const Call& call) {
  // Nothing is written until everything has been read, so a destination may overlap a source.
  const WriteSet nothing{};
  Binding binding(call, nothing);
  const auto source = lower_selection(selection, binding);
  using Tile = ReduceTile<Reducer, Bare<decltype(source)>, Epilogue>;
  using State = typename Tile::State;

  Plan plan;
  if (!size.empty()) {
    plan = plan_for<Tile>(extent_of<whole_pixels>(size), binding.continuous(), source.anchor(),
                          source);
  }
  const Scratch& scratch = Scratch::of(call);
  const std::uint32_t body_blocks = fit_to_grid(plan, Tile::down_columns, sizeof(State), scratch);

  const Tile tile{{source}, plan,   body_blocks, static_cast<std::uint32_t>(size.width),
                  epilogue, results};
  backend::reduce_grid<tuning::reduce_threads>(tile, greatest(plan.edge_blocks + body_blocks, 1U),
                                               scratch.partials<State>(), scratch.arrivals(),
                                               call.device(), call.stream());
}

/// Reduces an image and returns the final state of each channel. Waits for the stream.
template <class Reducer, class Epilogue, class X>
auto reduce_to_host(const char* operation, const X& x, const Stream& stream) {
  const auto& selection = selection_of(x);
  const OperandInfo info = validate_selection(operation, selection);
  const Call call(operation, stream, info.device);
  call.refuse_capture("it returns a value to the host; use the form that stores it in a matrix");
  Pixel<typename Reducer::State, X::channels> states{};
  // Each call has a slot of its own, since other threads may be reducing on the same stream.
  const AllocationPtr slot = allocate_pinned(sizeof(states), PinnedKind::mapped);
  queue_reduction<Reducer>(selection, info.size, Epilogue{},
                           {backend::mapped_address(slot->data())}, call);
  if (call.synchronous()) {
    call.finish();
  } else {
    call.timeline()->synchronize();
  }
  std::memcpy(&states, slot->data(), sizeof(states));
  return states;
}

/// Has `epilogue` write a row of `length` f64 pixels with `C` channels.
template <class Reducer, int C, class X, class Epilogue, class D>
void reduce_to_matrix(const char* operation, const X& x, const Epilogue& epilogue, D&& to,
                      int length, const Stream& stream) {
  const auto& selection = selection_of(x);
  OperandInfo info = validate_selection(operation, selection);
  auto target = result_target<double, C>(std::forward<D>(to), {length, 1}, info);
  const Call call(operation, stream, info.device);
  queue_reduction<Reducer>(selection, info.size, epilogue, {nullptr, target.open(call).data()},
                           call);
  target.commit();
  call.finish_or_share_wait();
}

/// Runs a reduction whose epilogue has addresses of its own, which lie in the `written`
/// allocations.
template <class Reducer, class X, class Epilogue, class... Allocations>
void reduce_to_allocations(const char* operation, const X& x, const Epilogue& epilogue,
                           const Stream& stream, const Allocations&... written) {
  const auto& selection = selection_of(x);
  OperandInfo info = validate_selection(operation, selection);
  (info.add_device(device_of(written)), ...);
  const Call call(operation, stream, info.device);
  (note_use(written, call.timeline()), ...);
  queue_reduction<Reducer>(selection, info.size, epilogue, {}, call);
  if (((written && written->mapped()) || ...)) {
    call.note_host_result();
  }
  call.finish_or_share_wait();
}

/// `finish(state)` for each channel.
template <class State, int C, class Finish>
auto per_channel(const Pixel<State, C>& states, Finish finish) {
  if constexpr (C == 1) {
    return finish(states[0]);
  } else {
    Pixel<decltype(finish(states[0])), C> results{};
    for (int c = 0; c < C; ++c) {
      results[c] = finish(states[c]);
    }
    return results;
  }
}

}  // namespace detail
PITCHMAT_END_NAMESPACE
