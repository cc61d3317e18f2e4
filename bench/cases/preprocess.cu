#include <cstdint>

#include "cases/cases.hpp"
#include "harness/handle.hpp"
#include "harness/letterbox.hpp"
#include "pitchmat/ops/arithmetic.hpp"
#include "pitchmat/ops/batch.hpp"
#include "pitchmat/ops/channels.hpp"
#include "pitchmat/ops/geometry.hpp"

// Crops of BGR frames to a letterboxed, normalised, RGB, planar f16 tensor.

namespace bench {
namespace {

using namespace letterbox;
using Frames = pm::Mat<std::uint8_t, 3>;
using Tensor = pm::Mat<pm::Half>;

void preprocess(const Frames& frames, const Tensor& tensor, const pm::Stream& stream) {
  const pm::Scalar<3> shift{mean[0], mean[1], mean[2]};
  const pm::Scalar<3> scale{1 / deviation[0], 1 / deviation[1], 1 / deviation[2]};
  const auto item = [&](int i) {
    const auto [from, to] = crops()[i];
    const pm::Margins margins{to.y, side - to.y - to.height, to.x, side - to.x - to.width};
    const auto fitted = pm::resize(pm::pick<2, 1, 0>(frames(from)), to.size());
    return (pm::pad(fitted, margins, pm::Border::constant, pad_value) - shift) * scale;
  };
  const auto slot = [&](int i) {
    return pm::planar<3>(tensor.row_range(3 * side * i, 3 * side * (i + 1)));
  };
  pm::evaluate_batch(count, item, slot, stream);
}

Call bind_batch(const Images& images, const pm::Stream& stream) {
  const auto frames = handle<Frames>(images.a, stream);
  const auto tensor = handle<Tensor>(images.out, stream);
  return [frames, tensor, &stream] { preprocess(frames, tensor, stream); };
}

}  // namespace

void preprocess_cases(Cases& cases) {
  Case& added = cases.emplace_back();
  added.name = "preprocess 64x224x224";
  added.operation = "preprocess";
  added.own_buffers = buffers();
  added.frames = {{"1080p", {1920, 1080}}};
  added.layouts = {Layout::whole};
  added.contenders.emplace_back("pitchmat", Contender::Kind::pitchmat, bind_batch);
}

}  // namespace bench
