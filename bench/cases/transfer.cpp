#include "pitchmat/memory/transfer.hpp"

#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "cases/cases.hpp"
#include "cases/define.hpp"
#include "pitchmat/memory/staging.hpp"

namespace bench {
namespace {

/// Adds the case's own contender again, under other settings of staging.
void also_with(Case& what, pm::Staging settings) {
  Contender contender = what.contenders.front();
  contender.who += settings.threads == 0 ? "-unstaged"
                                         : "-" + std::to_string(settings.threads) + "x" +
                                               std::to_string(settings.chunk_bytes >> 10) + "KB";
  contender.setting = [settings] {
    const pm::Staging before = pm::staging();
    pm::set_staging(settings);
    return std::shared_ptr<void>(nullptr, [before](void* /*nothing*/) { pm::set_staging(before); });
  };
  what.contenders.push_back(std::move(contender));
}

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
  add_staging(cases, 0, pm::Staging{}.chunk_bytes);
}

void add_staging(Cases& cases, int threads, std::size_t chunk_bytes) {
  for (Case& what : cases) {
    if (what.operands.a.memory == Memory::ordinary ||
        what.operands.out.memory == Memory::ordinary) {
      also_with(what, {threads, chunk_bytes});
    }
  }
}

}  // namespace bench
