#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <stdexcept>

#include "harness/case.hpp"
#include "harness/driver.hpp"

// The allocation cases have no frames: a call takes a buffer and drops it.

namespace bench {

constexpr pm::Size taken_size{4096, 2048};
constexpr auto taken_bytes = static_cast<std::size_t>(taken_size.area());

/// Throws unless both ends of a buffer keep what is written to them.
inline void check_buffer(void* buffer, Memory memory, const pm::Stream& stream) {
  const std::array<std::uint32_t, 2> written{0x12345678, 0x9abcdef0};
  for (const std::size_t offset : {std::size_t{0}, taken_bytes - sizeof(written)}) {
    std::byte* const at = static_cast<std::byte*>(buffer) + offset;
    std::array<std::uint32_t, 2> read{};
    driver::copy(written.data(), Memory::ordinary, at, memory, sizeof(written), stream);
    driver::copy(at, memory, read.data(), Memory::ordinary, sizeof(read), stream);
    stream.synchronize();
    if (read != written) {
      throw std::runtime_error("wrong result: the buffer does not keep what is written to it");
    }
  }
}

/// Binds `take(stream, use)`, which takes `taken_bytes`, calls `use` with them, and drops them.
/// Binding checks one such buffer.
template <class Take>
Binder taking(Memory memory, const Take& take) {
  return [memory, take](const Images& /*images*/, const pm::Stream& stream) -> Call {
    take(stream, [&](void* buffer) { check_buffer(buffer, memory, stream); });
    return [take, &stream] { take(stream, [](void* /*buffer*/) {}); };
  };
}

}  // namespace bench
