#pragma once

#include "pitchmat/memory/mat.hpp"
#include "support/support.hpp"

/// Someone else's kernel. It lets the next launch start at once, dawdles, and only then copies.
/// Both matrices are packed.
void copy_late(const pm::Mat<u8>& from, const pm::Mat<u8>& to, const pm::Stream& stream);

/// Skips the test unless a dependent launch that does not wait really goes wrong behind
/// `copy_late`. It does not on an older card or target, nor under a tool that serialises launches.
void need_overlapping_launches();
