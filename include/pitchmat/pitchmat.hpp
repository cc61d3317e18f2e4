#pragma once

// The whole library.

#include "pitchmat/elementwise.hpp"
