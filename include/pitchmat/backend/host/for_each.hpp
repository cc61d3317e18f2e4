#pragma once

#include <cstdint>

#include "pitchmat/backend/host/queues.hpp"
#include "pitchmat/backend/host/stream.hpp"
#include "pitchmat/core/config.hpp"

PITCHMAT_BEGIN_NAMESPACE
namespace detail::backend {

template <class Function>
void for_each(const Function& function, std::int64_t count, NativeStream stream) {
  submit_kernel(stream, [function, count] {
    for (std::int64_t index = 0; index < count; ++index) {
      function(index);
    }
  });
}

}  // namespace detail::backend
PITCHMAT_END_NAMESPACE
