#include <npp.h>

#include <cstddef>
#include <memory>

#include "harness/letterbox.hpp"
#include "peers/npp_call.hpp"
#include "peers/peers.hpp"
#include "pitchmat/memory/mat.hpp"

namespace bench {
namespace {

using namespace letterbox;
using npp_peer::check;

constexpr std::ptrdiff_t plane = std::ptrdiff_t{side} * side;
constexpr int float_bytes = sizeof(Npp32f);

/// Steps that treat all elements alike see a square as long aligned rows, which suits NPP best.
constexpr NppiSize flat{3 * side * 4, side / 4};

/// Packed temporaries for that many squares.
struct Scratch {
  explicit Scratch(int squares)
      : bytes(pm::Size{3 * side, squares * side}), floats(bytes.size()), planes(bytes.size()) {}

  pm::Mat<Npp8u> bytes;
  pm::Mat<Npp32f> floats;
  pm::Mat<Npp32f> planes;
};

void resize_crop(const Image& frames, const Crop& crop, Npp8u* square,
                 const NppStreamContext& context) {
  const auto [from, to] = crop;
  const auto step = static_cast<int>(frames.pitch);
  const int source_offset = (from.y * step) + (3 * from.x);
  const int square_offset = 3 * ((to.y * side) + to.x);
  check(nppiResize_8u_C3R_Ctx(frames.as<Npp8u>() + source_offset, step, {from.width, from.height},
                              {0, 0, from.width, from.height}, square + square_offset, 3 * side,
                              {to.width, to.height}, {0, 0, to.width, to.height}, NPPI_INTER_LINEAR,
                              context));
}

/// Two calls for each crop from `first` on, and four for all of them together.
void preprocess(const Images& images, int first, int squares, const Scratch& scratch,
                const NppStreamContext& context) {
  Npp8u* const bytes = scratch.bytes.data();
  Npp32f* const floats = scratch.floats.data();
  Npp32f* const planes = scratch.planes.data();
  const NppiSize all{flat.width, flat.height * squares};
  check(nppiSet_8u_C1R_Ctx(pad_value, bytes, flat.width, all, context));
  for (int i = 0; i < squares; ++i) {
    resize_crop(images.a, crops()[first + i], bytes + (3 * plane * i), context);
  }
  check(
      nppiConvert_8u32f_C1R_Ctx(bytes, flat.width, floats, flat.width * float_bytes, all, context));

  // One matrix swaps the channels, subtracts the mean and scales.
  Npp32f twist[3][4] = {};
  for (int c = 0; c < 3; ++c) {
    twist[c][2 - c] = static_cast<Npp32f>(1 / deviation[c]);
    twist[c][3] = static_cast<Npp32f>(-mean[c] / deviation[c]);
  }
  constexpr int step = 3 * side * float_bytes;
  check(nppiColorTwist_32f_C3IR_Ctx(floats, step, {side, side * squares}, twist, context));

  for (int i = 0; i < squares; ++i) {
    Npp32f* const red = planes + (3 * plane * i);
    Npp32f* const to[3] = {red, red + plane, red + (2 * plane)};
    check(nppiCopy_32f_C3P3R_Ctx(floats + (3 * plane * i), step, to, side * float_bytes,
                                 {side, side}, context));
  }
  check(nppiConvert_32f16f_C1R_Ctx(
      planes, flat.width * float_bytes, images.out.as<Npp16f>() + (3 * plane * first),
      flat.width * static_cast<int>(sizeof(Npp16f)), all, NPP_RND_NEAR, context));
}

}  // namespace

Binder npp_preprocess_binder(int together) {
  return [together, scratch = std::shared_ptr<Scratch>()](
             const Images& images, const pm::Stream& stream) mutable -> Call {
    if (!scratch) {
      scratch = std::make_shared<Scratch>(together);
    }
    return [together, scratch, images, context = npp_peer::ordered_context_of(stream)] {
      for (int first = 0; first < count; first += together) {
        preprocess(images, first, together, *scratch, context);
      }
    };
  };
}

}  // namespace bench
