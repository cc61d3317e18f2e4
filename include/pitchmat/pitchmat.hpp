#pragma once

// The whole library.

#include "pitchmat/core/view.hpp"
#include "pitchmat/memory/buffer_pool.hpp"
#include "pitchmat/memory/mat.hpp"
#include "pitchmat/memory/pinned_allocator.hpp"
#include "pitchmat/memory/scoped_pin.hpp"
#include "pitchmat/memory/transfer.hpp"
#include "pitchmat/ops/accumulate.hpp"
#include "pitchmat/ops/arithmetic.hpp"
#include "pitchmat/ops/convert.hpp"
#include "pitchmat/ops/copy.hpp"
#include "pitchmat/ops/evaluate.hpp"
#include "pitchmat/ops/fill.hpp"
#include "pitchmat/ops/math.hpp"
#include "pitchmat/runtime/device.hpp"
#include "pitchmat/runtime/event.hpp"
#include "pitchmat/runtime/stream.hpp"
