#include "pitchmat/memory/transfer.hpp"

#include <cstdint>
#include <string>

#include "cases/cases.hpp"
#include "cases/define.hpp"

namespace bench {
namespace {

template <class Host>
void transfers_of(Cases& cases) {
  using Device = pm::Mat<typename Host::Element, Host::channels>;
  const std::string kind = is_host_view<Host> ? " pageable" : " pinned";
  const auto upload = [](const Host& from, const Device& to, const pm::Stream& stream) {
    pm::upload(from, to, stream);
  };
  const auto download = [](const Device& from, const Host& to, const pm::Stream& stream) {
    pm::download(from, to, stream);
  };
  const auto reference = [](const Sample& sample) { return sample.a; };
  define<Host, Device>(cases, "upload", upload, reference).name += kind;
  define<Device, Host>(cases, "download", download, reference).name += kind;
}

}  // namespace

void transfer_cases(Cases& cases) {
  transfers_of<pm::PinnedMat<std::uint8_t, 3>>(cases);
  transfers_of<pm::HostView<std::uint8_t, 3>>(cases);
  transfers_of<pm::PinnedMat<float>>(cases);
  transfers_of<pm::HostView<float>>(cases);
}

}  // namespace bench
