#include "harness/driver.hpp"

#include <cstring>
#include <stdexcept>

namespace bench::driver {
namespace {

struct Rows {
  const void* from;
  std::size_t from_pitch;
  void* to;
  std::size_t to_pitch;
  std::size_t bytes;
  std::size_t count;
};

#ifdef PITCHMAT_HOST_BACKEND

Call bind_rows(const Rows& rows, Memory /*from*/, Memory /*to*/, const pm::Stream& stream) {
  const auto now = [rows] {
    for (std::size_t y = 0; y < rows.count; ++y) {
      std::memcpy(static_cast<std::byte*>(rows.to) + (y * rows.to_pitch),
                  static_cast<const std::byte*>(rows.from) + (y * rows.from_pitch), rows.bytes);
    }
  };
  return [now, &stream] { stream.enqueue(now); };
}

void clear_error() {}

#else

Call bind_rows(const Rows& rows, Memory from, Memory to, const pm::Stream& stream) {
  const bool from_device = from == Memory::device;
  const cudaMemcpyKind kind =
      to == Memory::device ? (from_device ? cudaMemcpyDeviceToDevice : cudaMemcpyHostToDevice)
                           : (from_device ? cudaMemcpyDeviceToHost : cudaMemcpyHostToHost);
  const bool pageable_image =
      rows.count > 1 && (from == Memory::ordinary || to == Memory::ordinary);
  if (rows.from_pitch == rows.bytes && rows.to_pitch == rows.bytes && !pageable_image) {
    return [rows, kind, handle = stream.get()] {
      check(cudaMemcpyAsync(rows.to, rows.from, rows.bytes * rows.count, kind, handle));
    };
  }
  return [rows, kind, handle = stream.get()] {
    check(cudaMemcpy2DAsync(rows.to, rows.to_pitch, rows.from, rows.from_pitch, rows.bytes,
                            rows.count, kind, handle));
  };
}

void clear_error() {
  static_cast<void>(cudaGetLastError());
}

#endif

}  // namespace

void copy(const void* from, Memory from_memory, void* to, Memory to_memory, std::size_t bytes,
          const pm::Stream& stream) {
  bind_rows({from, bytes, to, bytes, bytes, 1}, from_memory, to_memory, stream)();
}

Call bind_copy(const Image& from, const Image& to, const pm::Stream& stream) {
  const auto count = static_cast<std::size_t>(from.size.height);
  return bind_rows({from.data, from.pitch, to.data, to.pitch, from.row_bytes(), count}, from.memory,
                   to.memory, stream);
}

bool recover(const pm::Stream& stream) {
  clear_error();
  try {
    stream.synchronize();
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

}  // namespace bench::driver
