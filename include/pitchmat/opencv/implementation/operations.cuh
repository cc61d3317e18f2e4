#pragma once

// Every family of free functions.

#include "pitchmat/opencv/operations.hpp"
