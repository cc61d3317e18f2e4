#pragma once

#include <cmath>

#include "pitchmat/core/config.hpp"

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

struct Exp {
  template <class T>
  PITCHMAT_HD T operator()(T a) const {
    return std::exp(a);
  }
};

}  // namespace detail
PITCHMAT_END_NAMESPACE
