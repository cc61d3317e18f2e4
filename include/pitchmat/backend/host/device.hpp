#pragma once

#include <unistd.h>

#include <atomic>
#include <cstddef>

#include "pitchmat/backend/host/queue.hpp"
#include "pitchmat/backend/types.hpp"
#include "pitchmat/core/config.hpp"
#include "pitchmat/core/meta.hpp"

// One simulated device, as large as the machine's memory.

PITCHMAT_BEGIN_NAMESPACE
namespace detail::backend {

inline constexpr int least_priority = 0;
inline constexpr int greatest_priority = -1;

PITCHMAT_SHARED inline std::atomic<std::size_t>& device_bytes_in_use() {
  static std::atomic<std::size_t> bytes{0};
  return bytes;
}

inline int device_count() noexcept {
  return 1;
}

inline int current_device() {
  return 0;
}

inline void select_device(int /*device*/) {}

inline void restore_device(int /*device*/) noexcept {}

inline bool has_memory_pools() {
  return true;
}

inline MemoryInfo memory_info() {
  static const auto total = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) *
                            static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  return {total - least(total, device_bytes_in_use().load()), total};
}

inline DeviceProperties device_properties() {
  DeviceProperties result;
  result.name = "host back end";
  result.multiprocessors = 1;
  result.max_threads_per_multiprocessor = 1;
  result.total_memory = memory_info().total;
  result.has_memory_pools = has_memory_pools();
  result.least_stream_priority = least_priority;
  result.greatest_stream_priority = greatest_priority;
  return result;
}

inline void synchronize_device() {
  Queues::instance().run_all();
}

}  // namespace detail::backend
PITCHMAT_END_NAMESPACE
