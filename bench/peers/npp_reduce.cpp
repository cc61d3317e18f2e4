#include <npp.h>

#include <map>
#include <memory>
#include <string>

#include "harness/answer.hpp"
#include "peers/npp_call.hpp"
#include "peers/peers.hpp"
#include "pitchmat/memory/mat.hpp"

namespace bench {
namespace {

using namespace npp_peer;

/// Binds `reduce(source, step, size, buffer, answer, context)`, with one buffer for all sets.
/// `Bytes` is `int` or `size_t`, by NPP's version.
template <class Bytes, class Reduce>
Binder with_buffer(NppStatus (*measure)(NppiSize, Bytes*, NppStreamContext), ReadNumber read,
                   Reduce reduce) {
  const auto buffer = std::make_shared<pm::Mat<Npp8u>>();
  return [=](const Images& images, const pm::Stream& stream) -> Call {
    const NppStreamContext context = context_of(stream);
    const NppiSize size{images.a.size.width, images.a.size.height};
    if (buffer->empty()) {
      Bytes bytes = 0;
      check(measure(size, &bytes, context));
      *buffer = pm::Mat<Npp8u>(pm::Size{static_cast<int>(bytes), 1});
    }
    const Pointer answer{answer_buffer(read, stream)};
    return [=, source = images.a] {
      check(reduce(Pointer{source.data}, static_cast<int>(source.pitch), size, buffer->data(),
                   answer, context));
    };
  };
}

template <class Measure, class Function>
Binder sum(Measure* measure, Function* function) {
  return with_buffer(measure, number_in<double>, function);
}

template <class T, class Measure, class Function>
Binder min_max(Measure* measure, Function* function) {
  const auto reduce = [function](const T* source, int step, NppiSize size, Npp8u* buffer, T* answer,
                                 const NppStreamContext& context) {
    return function(source, step, size, answer, answer + 1, buffer, context);
  };
  return with_buffer(measure, number_in<T>, reduce);
}

}  // namespace

Binder npp_reduce_binder(const Case& what) {
  const std::map<std::string, Binder> table = {
      {"sum 8UC1", sum(nppiSumGetBufferHostSize_8u_C1R_Ctx, nppiSum_8u_C1R_Ctx)},
      {"sum 16UC1", sum(nppiSumGetBufferHostSize_16u_C1R_Ctx, nppiSum_16u_C1R_Ctx)},
      {"sum 32FC1", sum(nppiSumGetBufferHostSize_32f_C1R_Ctx, nppiSum_32f_C1R_Ctx)},
      {"min_max 8UC1",
       min_max<Npp8u>(nppiMinMaxGetBufferHostSize_8u_C1R_Ctx, nppiMinMax_8u_C1R_Ctx)},
      {"min_max 16UC1",
       min_max<Npp16u>(nppiMinMaxGetBufferHostSize_16u_C1R_Ctx, nppiMinMax_16u_C1R_Ctx)},
      {"min_max 32FC1",
       min_max<Npp32f>(nppiMinMaxGetBufferHostSize_32f_C1R_Ctx, nppiMinMax_32f_C1R_Ctx)},
  };
  const auto found = table.find(what.operation + " " + what.operands.a.format.name());
  return found == table.end() ? nullptr : found->second;
}

}  // namespace bench
