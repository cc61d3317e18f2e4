#pragma once

#include <cstdint>
#include <utility>

#include "pitchmat/backend/launch.hpp"
#include "pitchmat/core/config.hpp"
#include "pitchmat/core/geometry.hpp"
#include "pitchmat/core/meta.hpp"
#include "pitchmat/engine/binding.hpp"
#include "pitchmat/engine/destination.hpp"
#include "pitchmat/engine/lower.hpp"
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
auto make_tile(const Node& node, const Target& target, Size size, Binding& binding) {
  constexpr int flat = Node::by_pixel || Target::by_pixel ? whole_pixels : Target::channels;
  const auto writer = target.template lower<flat>(binding);
  const auto reader = lower<RealFor<Node, typename Target::Element>, flat>(node, binding);
  using Tile = MapTile<Bare<decltype(reader)>, Bare<decltype(writer)>>;
  const Extent extent{size.height, std::int64_t{size.width} * greatest(flat, 1)};
  return Tile{plan_for<Tile::pack>(extent, binding.continuous(), writer.anchor(),
                                   Tile::packs_per_thread, reader, writer),
              reader, writer};
}

template <class Node, class Target>
void map_node(const char* operation, const Node& node, Target target, const Stream& stream) {
  Survey survey{operation};
  node.survey(survey);
  target.survey(survey);
  if (survey.size.empty()) {
    return;
  }
  const Call call(operation, stream, survey.device);
  target.open(survey.size, stream, call);
  Binding binding(call);
  const auto tile = make_tile(node, target, survey.size, binding);
  backend::launch<tuning::threads_per_block>(tile, tile.plan.blocks(), call.device(),
                                             call.stream());
  target.commit();
  call.finish();
}

/// Every element-wise operation: checks, allocates, and launches one kernel.
template <class X, class D>
void map(const char* operation, const X& from, D&& to, const Stream& stream) {
  constexpr int channels = NodeOf<X>::channels;
  constexpr bool fit = channels == Bare<D>::channels || (channels == 1 && !NodeOf<X>::sized);
  static_assert(fit, "pitchmat: the destination needs as many channels as the result");
  if constexpr (fit) {
    map_node(operation, node_of(from), destination_of(std::forward<D>(to)), stream);
  }
}

}  // namespace detail
PITCHMAT_END_NAMESPACE
