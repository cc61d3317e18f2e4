#pragma once

// The version is written here alone: Meson and CMake read these three lines.
#define PITCHMAT_VERSION_MAJOR 0
#define PITCHMAT_VERSION_MINOR 1
#define PITCHMAT_VERSION_PATCH 1

/// The version as one number, for `#if`: 1.2.3 is 10203.
#define PITCHMAT_VERSION \
  ((PITCHMAT_VERSION_MAJOR * 10000) + (PITCHMAT_VERSION_MINOR * 100) + PITCHMAT_VERSION_PATCH)
