// Handles with static and thread storage end quietly, whether they were made before the driver
// started or after, and with work still queued.

#include <optional>
#include <vector>

#include "pitchmat/pitchmat.hpp"

namespace pm = pitchmat;

namespace {

constexpr pm::Size size{64, 64};

struct Handles {
  pm::Stream stream;
  pm::Event event;
  pm::BufferPool pool;
  pm::Mat<int> pooled{size, pool, stream};
  pm::Mat<int> plain{size};
  pm::PinnedMat<int> pinned{size, 7};
  std::vector<int, pm::PinnedAllocator<int>> vector = decltype(vector)(size.area());
  std::vector<int> ordinary = decltype(ordinary)(1 << 16);
  pm::ScopedPin pin{ordinary.data() + (1 << 15), 1024};  // On a page that nothing else shares.

  void queue_work() {
    pm::upload(pinned, pooled, stream);
    pm::fill(1, plain, pm::Stream::per_thread());
    pm::download(pooled, pm::host_view(vector, size), stream);
    stream.record(event);
  }
};

// Destroyed after the driver has shut down.
std::optional<Handles> early;

}  // namespace

int main() {
  if (pm::Device::count() == 0) {
    return 77;
  }
  early.emplace().queue_work();
  static Handles late;
  late.queue_work();
  thread_local Handles per_thread;
  per_thread.queue_work();
}
