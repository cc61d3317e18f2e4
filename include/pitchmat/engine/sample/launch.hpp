#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "pitchmat/backend/launch.hpp"
#include "pitchmat/core/config.hpp"
#include "pitchmat/core/geometry.hpp"
#include "pitchmat/engine/binding.hpp"
#include "pitchmat/engine/destination.hpp"
#include "pitchmat/engine/map.hpp"
#include "pitchmat/engine/sample/axes.hpp"
#include "pitchmat/engine/sample/byte_area.hpp"
#include "pitchmat/engine/sample/color_pyramid.hpp"
#include "pitchmat/engine/sample/columns_first.hpp"
#include "pitchmat/engine/sample/resize.hpp"
#include "pitchmat/engine/sample/rows_first.hpp"
#include "pitchmat/engine/sample/staged_tile.hpp"
#include "pitchmat/engine/sample/warp.hpp"
#include "pitchmat/engine/sample/warp_tile.hpp"
#include "pitchmat/expr/sampling.hpp"
#include "pitchmat/runtime/device.hpp"

// Which kernel resamples a matrix into another of its type. Whatever has no kernel of its own, or
// does not suit it, goes to the element-wise kernel, which gives the same bits.

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

/// One resampling between two matrices of `C` channels of `T`. Each `queue` says whether it did.
template <class T, int C>
class MatrixSampling {
  using Operand = MatrixNode<T, C>;
  using Real = RealFor<Operand, T>;
  static constexpr bool bytes = std::is_same_v<T, std::uint8_t>;

 public:
  MatrixSampling(const RemapNode<Operand>& node, const MatrixDestination<T, C>& target,
                 Binding& binding)
      : binding_(&binding) {
    const auto writer = target.template lower<whole_pixels>(binding);
    const auto reader = lower_remapped<Real>(node, binding);
    from_ = {reader.data, static_cast<std::uint32_t>(reader.pitch), node.from};
    to_ = {writer.data, static_cast<std::uint32_t>(writer.pitch), node.to};
    addressable_ = !node.from.empty() && detail::is_addressable(node.from, reader.pitch) &&
                   detail::is_addressable(node.to, writer.pitch);
  }

  [[nodiscard]] bool is_addressable() const { return addressable_; }

  [[nodiscard]] bool queue(const Resized<Operand>& node) const {
    const Factors factors = node.factors;
    const AreaAxis<Real> across = resize_axis<Real>(from_.size.width, factors.across, factors);
    const AreaAxis<Real> down = resize_axis<Real>(from_.size.height, factors.down, factors);
    if constexpr (bytes) {
      const bool nearest = node.interpolation == Interpolation::nearest;
      if (node.interpolation == Interpolation::linear ||
          (nearest && least(factors.across, factors.down) >= 1)) {
        using Method = RowsFirst<C, LinearAxis<Real>>;
        return Method::suits(factors) &&
               launch_staged(Method({across, nearest}, {down, nearest}, factors, from_, to_.size));
      }
      if (node.interpolation == Interpolation::cubic) {
        using Method = RowsFirst<C, CubicAxis<Real>>;
        return Method::suits(factors) &&
               launch_staged(Method({across}, {down}, factors, from_, to_.size));
      }
      if (node.interpolation == Interpolation::area && ByteArea<C>::suits(factors)) {
        const ByteArea<C> method(across, down, factors, from_, to_.size);
        if (method.takes_box(!from_.rows_agree(16)) && launch_staged(method)) {
          return true;
        }
      }
    }
    if (node.interpolation == Interpolation::area) {
      return launch<ColumnsFirstTile<T, C, AreaAxis<Real>, Real>>(across, down, factors);
    }
    // Past this, most of the columns that the tile sums would have no weight.
    return node.interpolation == Interpolation::lanczos && factors.across > 1. / 16 &&
           launch<ColumnsFirstTile<T, C, LanczosAxis<Real>, Real>>({across}, {down}, factors);
  }

  template <bool Up>
  [[nodiscard]] bool queue(const PyramidLevel<Up, Operand>& /*node*/) const {
    if constexpr (bytes && C == 3 && !Up) {
      return launch_staged(ColorPyramid(from_, to_));
    } else {
      using Sum = std::conditional_t<bytes, std::uint16_t, Real>;
      [[maybe_unused]] constexpr double factor = Up ? 2 : 0.5;
      return launch<ColumnsFirstTile<T, C, PyramidAxis<Real, Up>, Sum>>(
          {from_.size.width - 1}, {from_.size.height - 1}, {factor, factor});
    }
  }

  template <class Map>
  [[nodiscard]] bool queue(const Warped<Map, Operand>& node) const {
    return queue(node, lower_map(node.map, *binding_));
  }

  /// The same with this lowered map in place of the node's.
  template <class Map, class Lowered>
  [[nodiscard]] bool queue([[maybe_unused]] const Warped<Map, Operand>& node,
                           [[maybe_unused]] const Lowered& map) const {
    if constexpr (bytes) {
      if (node.interpolation == Interpolation::linear) {
        const MatrixReader<T, C> reader{{from_.data, from_.pitch}};
        return launch(WarpTile<C, Lowered>(warp_sampler<Real>(node, reader, map), from_, to_));
      }
    }
    return false;
  }

 private:
  template <class Tile>
  [[nodiscard]] bool launch(const typename Tile::Direction& across,
                            const typename Tile::Direction& down, Factors factors) const {
    return launch(Tile(from_, to_, across, down, factors,
                       cached_properties(binding_->call().device()).multiprocessors));
  }

  template <class Method>
  [[nodiscard]] bool launch_staged(const Method& method) const {
    return launch(StagedTile<C, Method>(
        from_, to_, method, cached_properties(binding_->call().device()).multiprocessors));
  }

  template <class Tile>
  [[nodiscard]] bool launch(const Tile& tile) const {
    if (!tile.possible()) {
      return false;
    }
    const Call& call = binding_->call();
    backend::launch_in_phases(tile, tile.blocks(), tile.shared_bytes(), call.device(),
                              call.stream());
    return true;
  }

  SourceRows from_{};
  ResultRows to_{};
  bool addressable_;
  Binding* binding_;
};

/// Whether neighbouring pixels of a result lie far apart in the source. Threads then take single
/// pixels and not packs, so that a warp's loads meet fewer cache lines.
template <class Node>
bool is_sparse(const Resized<Node>& node) {
  return node.factors.across * tuning::sparse_ratio <= 1;
}

template <class Node>
bool is_sparse(const SampledNode<Node>& /*node*/) {
  return false;
}

/// The launch policy for a sampler whose operand is a matrix.
template <class T, int C>
struct LaunchSampler {
  template <class Node, class Target>
  static void launch(const Node& node, const Target& target, Size size, Binding& binding) {
    if constexpr (std::is_same_v<Target, MatrixDestination<T, C>>) {
      const MatrixSampling<T, C> sampling(node, target, binding);
      if (sampling.is_addressable() && sampling.queue(node)) {
        return;
      }
    }
    auto tile = make_tile(node, target, size, binding);
    if (is_sparse(node)) {
      tile.plan = plan_without_packs(extent_of<whole_pixels>(size), tile.policy);
    }
    const Call& call = binding.call();
    backend::launch<tuning::threads_per_block>(tile, tile.plan.blocks(), call.device(),
                                               call.stream());
  }

  /// A pyramid's kernel suits every image but a huge one, so no other is compiled.
  template <bool Up>
  static void launch(const PyramidLevel<Up, MatrixNode<T, C>>& node,
                     const MatrixDestination<T, C>& target, Size /*size*/, Binding& binding) {
    const MatrixSampling<T, C> sampling(node, target, binding);
    if (!sampling.is_addressable() || !sampling.queue(node)) {
      throw_invalid_argument(binding.call().operation(), "an image of ", Up ? node.to : node.from,
                             " is too large; the limit is 2^30 rows, and a pitch of 2^30 bytes");
    }
  }
};

template <class T, int C>
struct LaunchPolicyFor<Resized<MatrixNode<T, C>>> : Identity<LaunchSampler<T, C>> {};

template <bool Up, class T, int C>
struct LaunchPolicyFor<PyramidLevel<Up, MatrixNode<T, C>>> : Identity<LaunchSampler<T, C>> {};

template <class Map, class T, int C>
struct LaunchPolicyFor<Warped<Map, MatrixNode<T, C>>> : Identity<LaunchSampler<T, C>> {};

}  // namespace detail
PITCHMAT_END_NAMESPACE
