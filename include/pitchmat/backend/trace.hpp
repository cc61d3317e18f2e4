#pragma once

#include "pitchmat/core/config.hpp"

#ifdef PITCHMAT_NVTX
#include <nvtx3/nvToolsExt.h>
#endif

// With PITCHMAT_NVTX, operations have names in Nsight, in a domain called "pitchmat".

PITCHMAT_BEGIN_NAMESPACE
namespace detail::backend {

#ifdef PITCHMAT_NVTX

inline nvtxDomainHandle_t trace_domain() {
  static const auto domain = nvtxDomainCreateA("pitchmat");
  return domain;
}

inline void begin_range(const char* name) noexcept {
  nvtxEventAttributes_t range{};
  range.version = NVTX_VERSION;
  range.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
  range.messageType = NVTX_MESSAGE_TYPE_ASCII;
  range.message.ascii = name;
  nvtxDomainRangePushEx(trace_domain(), &range);
}

inline void end_range() noexcept {
  nvtxDomainRangePop(trace_domain());
}

#else

inline void begin_range(const char* /*name*/) noexcept {}
inline void end_range() noexcept {}

#endif

}  // namespace detail::backend
PITCHMAT_END_NAMESPACE
