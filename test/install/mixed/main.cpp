// Everything here launches no kernel, and so has to compile without nvcc.

#include <cstdint>
#include <iostream>

#include <pitchmat/interop/print.hpp>
#include <pitchmat/memory/buffer_pool.hpp>
#include <pitchmat/memory/transfer.hpp>
#include <pitchmat/runtime/event.hpp>

#include "mixed.hpp"

namespace pm = pitchmat;

int main() {
  if (pm::Device::count() == 0) {
    std::cout << "no GPU\n";
    return 0;
  }
  const pm::Stream stream;
  const pm::BufferPool pool;
  const Image image({4, 1}, pool, stream);
  pm::upload(pm::PinnedMat<std::int32_t>({4, 1}, 5), image, stream);
  increment(image.col_range(2, 4), stream);
  increment(image.col(3), stream);
  stream.record().synchronize();
  std::cout << negate_and_sum(image, stream) << ' ' << image << '\n';
}
