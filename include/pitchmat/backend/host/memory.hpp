#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <mutex>
#include <new>

#include "pitchmat/backend/host/device.hpp"
#include "pitchmat/backend/host/queue.hpp"
#include "pitchmat/backend/host/stream.hpp"
#include "pitchmat/backend/types.hpp"
#include "pitchmat/core/config.hpp"
#include "pitchmat/core/meta.hpp"

PITCHMAT_BEGIN_NAMESPACE
namespace detail::backend {

inline constexpr std::align_val_t heap_alignment{256};

/// What new device memory holds, so that nothing passes by relying on zeros.
inline constexpr int dirty_byte = 0xCD;

inline void* allocate_heap(std::size_t bytes) {
  return bytes > memory_info().free ? nullptr : operator new(bytes, heap_alignment, std::nothrow);
}

inline void* allocate_device(std::size_t bytes) {
  void* memory = allocate_heap(bytes);
  if (memory != nullptr) {
    std::memset(memory, dirty_byte, bytes);
    device_bytes_in_use() += bytes;
  }
  return memory;
}

inline void free_device(void* memory, std::size_t bytes) noexcept {
  device_bytes_in_use() -= bytes;
  operator delete(memory, heap_alignment);
}

/// Only a pool's books. Blocks go back to the heap, where AddressSanitizer watches them.
struct Pool {
  std::mutex mutex;
  std::size_t used = 0;
  std::size_t reserved = 0;
};

using NativePool = std::shared_ptr<Pool>;

inline NativePool create_pool(int /*device*/) {
  return std::make_shared<Pool>();
}

inline void destroy_pool(const NativePool& /*pool*/) noexcept {}

inline void* allocate_pooled(const NativePool& pool, std::size_t bytes, NativeStream stream) {
  void* memory = allocate_device(bytes);
  if (memory != nullptr) {
    // Until the stream gets here, the block's last owner may still be writing to it.
    submit(stream, [memory, bytes] { std::memset(memory, dirty_byte, bytes); });
    const std::scoped_lock lock(pool->mutex);
    pool->used += bytes;
    pool->reserved = greatest(pool->reserved, pool->used);
  }
  return memory;
}

inline void free_pooled(const NativePool& pool, void* memory, std::size_t bytes,
                        NativeStream stream) noexcept {
  // Nobody may ever wait for an idle stream, and a late free would hide an early release.
  submit(stream, [memory, bytes] { free_device(memory, bytes); }, Start::if_idle);
  const std::scoped_lock lock(pool->mutex);
  pool->used -= bytes;
}

inline void trim_pool(const NativePool& pool, std::size_t keep) {
  const std::scoped_lock lock(pool->mutex);
  pool->reserved = greatest(pool->used, least(pool->reserved, keep));
}

inline std::size_t reserved_bytes(const NativePool& pool) {
  const std::scoped_lock lock(pool->mutex);
  return pool->reserved;
}

inline void* allocate_pinned(std::size_t bytes, PinnedKind /*kind*/) {
  return allocate_heap(bytes);
}

inline void free_pinned(void* memory) noexcept {
  operator delete(memory, heap_alignment);
}

inline void pin(void* /*memory*/, std::size_t /*bytes*/) {}

inline void unpin(void* /*memory*/) noexcept {}

inline void* mapped_address(void* pinned) {
  return pinned;
}

struct Reach {
  bool from_device;
  bool from_host;
  int device;
};

inline Reach reach_of(const void* /*memory*/) {
  return {true, true, any_device};
}

inline void zero(void* memory, std::size_t bytes, NativeStream stream) {
  submit(stream, [memory, bytes] { std::memset(memory, 0, bytes); });
}

inline void copy_rows(const RowCopy& copy, Direction direction, bool pinned, NativeStream stream) {
  const Ticket ticket = submit(stream, [copy] {
    for (std::size_t row = 0; row < copy.rows; ++row) {
      std::memcpy(static_cast<char*>(copy.to) + (row * copy.to_pitch),
                  static_cast<const char*>(copy.from) + (row * copy.from_pitch), copy.row_bytes);
    }
  });
  if (direction != Direction::on_device && !pinned) {
    ticket.run();
  }
}

}  // namespace detail::backend
PITCHMAT_END_NAMESPACE
