#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "pitchmat/backend/launch.hpp"
#include "pitchmat/core/config.hpp"
#include "pitchmat/core/geometry.hpp"
#include "pitchmat/core/meta.hpp"
#include "pitchmat/engine/binding.hpp"
#include "pitchmat/engine/destination.hpp"
#include "pitchmat/engine/driver.hpp"
#include "pitchmat/engine/lower.hpp"
#include "pitchmat/engine/narrow.hpp"
#include "pitchmat/engine/plan.hpp"
#include "pitchmat/engine/tile.hpp"
#include "pitchmat/engine/tuning.hpp"
#include "pitchmat/expr/expression.hpp"
#include "pitchmat/expr/nodes.hpp"
#include "pitchmat/runtime/call.hpp"
#include "pitchmat/runtime/stream.hpp"

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

/// The kernel body that writes a node to an open destination.
template <class Node, class Target>
auto make_tile(const Node& node, const Target& target, Size size, Binding& binding,
               PlanCache* plans = nullptr) {
  constexpr int flat = Node::by_pixel || Target::by_pixel ? whole_pixels : Target::channels;
  const auto writer = target.template lower<flat>(binding);
  const auto reader = lower<RealFor<Node, typename Target::Element>, flat>(node, binding);
  using Reader = Bare<decltype(reader)>;
  using Writer = Bare<decltype(writer)>;
  if constexpr (has_narrowed_steps<Node, Target>) {
    bool exact = true;
    const auto narrowed_reader = narrow_reader<typename Target::Element>(node, reader, exact);
    const auto narrowed_writer = narrow_writer(target, writer, exact);
    using Tile = MapTile<Bare<decltype(narrowed_reader)>, Bare<decltype(narrowed_writer)>>;
    return Tile{exact ? choose_plan(extent_of<flat>(size), binding.continuous(), writer.anchor(),
                                    Tile::policy,
                                    {{&reader, &pack_is_aligned<Tile::pack, Reader>},
                                     {&writer, &pack_is_aligned<Tile::pack, Writer>}},
                                    plans)
                      : plan_without_packs(extent_of<flat>(size), Tile::policy),
                narrowed_reader, narrowed_writer};
  } else {
    using Tile = MapTile<Reader, Writer>;
    return Tile{
        choose_plan(extent_of<flat>(size), binding.continuous(), writer.anchor(), Tile::policy,
                    {{&reader, &pack_is_aligned<Tile::pack, Reader>},
                     {&writer, &pack_is_aligned<Tile::pack, Writer>}},
                    plans),
        reader, writer};
  }
}

/// The launch policy for element-wise work. A policy is given a node once its destination is open
/// and the size is known not to be empty. It lowers both and queues the work on `binding.call()`.
struct LaunchTile {
  template <class Node, class Target>
  static void launch(const Node& node, const Target& target, Size size, Binding& binding) {
    const auto tile = make_tile(node, target, size, binding);
    const Call& call = binding.call();
    backend::launch<tuning::threads_per_block>(tile, tile.plan.blocks(), call.device(),
                                               call.stream());
  }
};

/// The launch policy that stores a node. A header that brings an engine of its own specialises this
/// for its nodes, with `std::enable_if_t` as the second argument.
template <class Node, class = void>
struct LaunchPolicyFor {
  using type = LaunchTile;
};

/// Whether only the element-wise kernel can write a destination, whatever the node is.
template <class Target>
inline constexpr bool needs_map_tile = false;

template <class Node, class Target>
Assignment assignment_of(const char* operation, const Node& node, Target& target) {
  return {&node, &target, operand_info(operation, node), target.describe(operation)};
}

/// The `LaunchFunction` for one assignment.
template <class Policy, class Node, class Target>
void launch_one(const Assignment* assignment, std::size_t /*count*/, Binding& binding) {
  Policy::launch(*static_cast<const Node*>(assignment->node),
                 *static_cast<const Target*>(assignment->target), assignment->result.size, binding);
}

/// Whether a result can go to a destination; if not, the build stops with the reason.
template <class X, class D>
constexpr bool channels_fit() {
  constexpr bool fit =
      channels_of<X> == Bare<D>::channels || (channels_of<X> == 1 && !NodeOf<X>::sized);
  static_assert(fit, "pitchmat: the destination needs as many channels as the result");
  return fit;
}

/// Every element-wise operation: checks, allocates, and launches one kernel. `Policy` overrides the
/// node's own launch policy.
template <class Policy = void, class X, class D>
void map(const char* operation, const X& from, D&& to, const Stream& stream) {
  if constexpr (channels_fit<X, D>()) {
    using Node = NodeOf<X>;
    using Own = std::conditional_t<needs_map_tile<decltype(destination_of(std::forward<D>(to)))>,
                                   LaunchTile, typename LaunchPolicyFor<Node>::type>;
    using Chosen = std::conditional_t<std::is_void_v<Policy>, Own, Policy>;
    const Node& node = node_of(from);
    auto target = destination_of(std::forward<D>(to));
    Assignment assignment{&node, &target, {operation}, target.describe(operation)};
    node.validate(assignment.result);
    drive(operation, &assignment, 1, stream, &launch_one<Chosen, Node, decltype(target)>);
  }
}

/// The same for a bare node and the result of `destination_of`.
template <class Policy = void, class Node, class Target>
void map_node(const char* operation, const Node& node, Target target, const Stream& stream) {
  map<Policy>(operation, Expression<Node>{node}, Destination<Target>{std::move(target)}, stream);
}

}  // namespace detail
PITCHMAT_END_NAMESPACE
