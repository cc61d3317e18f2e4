#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include "cases/cases.hpp"
#include "harness/taking.hpp"
#include "pitchmat/memory/mat.hpp"

namespace bench {
namespace {

void define_allocation(Cases& cases, const std::string& operation, Binder bind) {
  const auto no_buffers = [](std::size_t, const pm::Stream&) {
    return OwnBuffers::Sets{{Images{}}, nullptr};
  };
  Case& added = cases.emplace_back();
  added.name = operation;
  added.operation = operation;
  added.host_bound = true;
  added.own_buffers = OwnBuffers{0, no_buffers, nullptr};
  added.frames = {{"8MB", taken_size}};
  added.layouts = {Layout::whole};
  added.contenders.emplace_back("pitchmat", Contender::Kind::pitchmat, std::move(bind));
}

}  // namespace

void allocate_cases(Cases& cases) {
  define_allocation(cases, "allocate_device",
                    taking(Memory::device, [](const pm::Stream& stream, auto use) {
                      use(pm::Mat<std::uint8_t>(taken_size, stream).data());
                    }));
  define_allocation(cases, "allocate_pinned",
                    taking(Memory::pinned, [](const pm::Stream& /*stream*/, auto use) {
                      use(pm::PinnedMat<std::uint8_t>(taken_size).data());
                    }));
}

}  // namespace bench
