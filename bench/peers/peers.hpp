#pragma once

#include <vector>

#include "harness/case.hpp"

namespace bench {

// Each returns an empty binder for a case that the peer cannot compute.

/// NPP's function for the case's type, or where it has none, its one-channel function.
Binder npp_binder(const Case& what, Layout layout);

/// NPP's one-channel function over rows of elements, where `npp_binder` uses another.
Binder npp_one_channel_binder(const Case& what);

/// `cub::DeviceTransform`, for continuous operands.
Binder cub_binder(const Case& what);
Binder cub_masked_binder(const Case& what);

Binder npp_reduce_binder(const Case& what);

/// `cub::DeviceReduce`, on a region through an iterator.
Binder cub_reduce_binder(const Case& what);

/// Takes that many crops through each step together. With 1, that is six calls a crop.
Binder npp_preprocess_binder(int together);

Binder opencv_binder(const Case& what);

/// Appends the peers in this build that can compute the case.
void add_peers(const Case& what, Layout layout, std::vector<Contender>& contenders);

}  // namespace bench
