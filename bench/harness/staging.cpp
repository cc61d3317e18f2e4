#include "harness/staging.hpp"

#include <cstdint>
#include <utility>
#include <vector>

#include "harness/driver.hpp"
#include "harness/handle.hpp"
#include "pitchmat/memory/transfer.hpp"

namespace bench {
namespace {

Image as_bytes(Image image) {
  image.size.width = static_cast<int>(image.row_bytes());
  image.format = {Depth::u8, 1};
  return image;
}

Call bind_transfer(const Image& from, const Image& to, const pm::Stream& stream) {
  const bool up = to.memory == Memory::device;
  const auto host = handle<pm::PinnedMat<std::uint8_t>>(as_bytes(up ? from : to), stream);
  const auto device = handle<pm::Mat<std::uint8_t>>(as_bytes(up ? to : from), stream);
  if (up) {
    return [host, device, &stream] { pm::upload(host, device, stream); };
  }
  return [host, device, &stream] { pm::download(device, host, stream); };
}

}  // namespace

Call bind_with_transfers(const Contender& contender, const Images& pinned, const Images& device,
                         const pm::Stream& stream) {
  const auto bind = contender.kind == Contender::Kind::pitchmat ? bind_transfer : driver::bind_copy;
  std::vector<Call> steps;
  for (int index = 0; index < Images::out_index; ++index) {
    if (pinned[index].data != nullptr) {
      steps.push_back(bind(pinned[index], device[index], stream));
    }
  }
  steps.push_back(contender.bind(device, stream));
  steps.push_back(bind(device.out, pinned.out, stream));
  return [steps = std::move(steps)] {
    for (const Call& step : steps) {
      step();
    }
  };
}

}  // namespace bench
