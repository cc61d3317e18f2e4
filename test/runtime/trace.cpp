// Built with PITCHMAT_NVTX. Plays the profiler's part through NVTX's interface for tools.

#include <string>
#include <vector>

#include "pitchmat/memory/transfer.hpp"
#include "support/support.hpp"

namespace {

std::vector<std::string> seen;

int push(nvtxDomainHandle_t /*domain*/, const nvtxEventAttributes_t* range) {
  seen.emplace_back(range->message.ascii);
  return 0;
}

int pop(nvtxDomainHandle_t /*domain*/) {
  seen.emplace_back("end");
  return 0;
}

int attach(NvtxGetExportTableFunc_t get_table) {
  const auto* tables = static_cast<const NvtxExportTableCallbacks*>(get_table(NVTX_ETID_CALLBACKS));
  NvtxFunctionTable functions = nullptr;
  unsigned count = 0;
  tables->GetModuleFunctionTable(NVTX_CB_MODULE_CORE2, &functions, &count);
  *functions[NVTX_CBID_CORE2_DomainRangePushEx] = reinterpret_cast<NvtxFunctionPointer>(push);
  *functions[NVTX_CBID_CORE2_DomainRangePop] = reinterpret_cast<NvtxFunctionPointer>(pop);
  return 1;
}

}  // namespace

TEST_CASE("each operation is one named range, whatever it is made of, even if it throws") {
  InitializeInjectionNvtx2_fnptr = attach;
  need_device();
  const pm::PinnedMat<f32> pinned(pm::Size{4, 4}, 1);
  pm::Mat<f32> mat;
  pm::upload(pinned, mat);
  const pm::BufferPool pool;
  pool.set_limit(0);
  CHECK_THROWS_AS(pm::Mat<f32>(mat.size(), pool), pm::OutOfMemory);
  CHECK(seen == std::vector<std::string>{"upload", "end", "Mat", "end"});
}
