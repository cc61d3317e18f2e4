#include "peers/peers.hpp"

#include <utility>

#include "harness/driver.hpp"
#include "harness/letterbox.hpp"

namespace bench {

void add_peers(const Case& what, [[maybe_unused]] Layout layout,
               std::vector<Contender>& contenders) {
  using Kind = Contender::Kind;
  const auto offer = [&](const char* who, Kind kind, Binder bind) {
    if (bind) {
      contenders.push_back({who, kind, std::move(bind)});
    }
  };
  if (what.operation == "upload" || what.operation == "download") {
    offer("driver", Kind::gpu_peer, [](const Images& images, const pm::Stream& stream) {
      return driver::bind_copy(images.a, images.out, stream);
    });
    return;
  }
  if (what.operation == "preprocess") {
#ifdef BENCH_WITH_NPP
    offer("npp", Kind::gpu_peer, npp_preprocess_binder(1));
    offer("npp-stacked", Kind::gpu_peer, npp_preprocess_binder(letterbox::count));
#endif
    return;
  }
  if (what.reduction) {
#ifdef BENCH_WITH_NPP
    offer("npp", Kind::gpu_peer, npp_reduce_binder(what));
#endif
#ifdef BENCH_WITH_CUB
    offer("cub", Kind::gpu_peer, cub_reduce_binder(what));
#endif
    return;
  }
#ifdef BENCH_WITH_NPP
  offer("npp", Kind::gpu_peer, npp_binder(what, layout));
  offer("npp-c1", Kind::gpu_peer, npp_one_channel_binder(what));
#endif
#ifdef BENCH_WITH_CUB
  if (layout == Layout::whole) {
    offer("cub-flat", Kind::gpu_peer, what.masked() ? cub_masked_binder(what) : cub_binder(what));
  }
#endif
#ifdef BENCH_WITH_OPENCV
  offer("opencv-cpu", Kind::cpu_peer, opencv_binder(what));
#endif
}

}  // namespace bench
