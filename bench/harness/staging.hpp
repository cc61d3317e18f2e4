#pragma once

#include "harness/case.hpp"

namespace bench {

/// A call that uploads the inputs, runs the contender and downloads the result, all on one stream.
/// pitchmat makes its own transfers, and a peer has the driver's.
Call bind_with_transfers(const Contender& contender, const Images& pinned, const Images& device,
                         const pm::Stream& stream);

}  // namespace bench
