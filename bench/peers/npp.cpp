#include <npp.h>

#include <map>
#include <memory>
#include <string>

#include "peers/npp_call.hpp"
#include "peers/peers.hpp"
#include "pitchmat/memory/mat.hpp"

namespace bench {
namespace {

using namespace npp_peer;

/// By "operation source", followed by the destination's depth where that differs.
using Table = std::map<std::string, Binder>;

Table image_functions(const Case& what) {
  const Plane a{&Images::a};
  const Plane b{&Images::b};
  const Plane mask{&Images::mask};
  const Plane out{&Images::out};
  const Pixels size{};
  const Elements elements;
  const Color color = color_of(what.parameters);
  const auto weight = static_cast<float>(what.parameters[0]);
  // NPP scales between 0 to 255 and a range of floats, which it takes by its two ends.
  const float scale = what.operation == "convert_scaled" ? weight : 1;
  const auto of_0 = static_cast<float>(what.parameters[1]);
  const float of_255 = of_0 + (255 * scale);
  const float to_0 = -of_0 / scale;
  const float to_255 = (255 - of_0) / scale;
  return {
      {"set 8UC1", call(nppiSet_8u_C1R_Ctx, color, out, size)},
      {"set 8UC3", call(nppiSet_8u_C3R_Ctx, color, out, size)},
      {"set 8UC4", call(nppiSet_8u_C4R_Ctx, color, out, size)},
      {"set 16UC1", call(nppiSet_16u_C1R_Ctx, color, out, size)},
      {"set 16UC3", call(nppiSet_16u_C3R_Ctx, color, out, size)},
      {"set 16UC4", call(nppiSet_16u_C4R_Ctx, color, out, size)},
      {"set 32FC1", call(nppiSet_32f_C1R_Ctx, color, out, size)},
      {"set 32FC3", call(nppiSet_32f_C3R_Ctx, color, out, size)},
      {"set 32FC4", call(nppiSet_32f_C4R_Ctx, color, out, size)},
      {"set_masked 8UC1", call(nppiSet_8u_C1MR_Ctx, color, out, size, mask)},
      {"set_masked 8UC3", call(nppiSet_8u_C3MR_Ctx, color, out, size, mask)},
      {"set_masked 8UC4", call(nppiSet_8u_C4MR_Ctx, color, out, size, mask)},
      {"set_masked 16UC1", call(nppiSet_16u_C1MR_Ctx, color, out, size, mask)},
      {"set_masked 16UC3", call(nppiSet_16u_C3MR_Ctx, color, out, size, mask)},
      {"set_masked 16UC4", call(nppiSet_16u_C4MR_Ctx, color, out, size, mask)},
      {"set_masked 32FC1", call(nppiSet_32f_C1MR_Ctx, color, out, size, mask)},
      {"set_masked 32FC3", call(nppiSet_32f_C3MR_Ctx, color, out, size, mask)},
      {"set_masked 32FC4", call(nppiSet_32f_C4MR_Ctx, color, out, size, mask)},
      {"copy 8UC1", call(nppiCopy_8u_C1R_Ctx, a, out, elements)},
      {"copy 8UC3", call(nppiCopy_8u_C3R_Ctx, a, out, size)},
      {"copy 8UC4", call(nppiCopy_8u_C4R_Ctx, a, out, size)},
      {"copy 16UC1", call(nppiCopy_16u_C1R_Ctx, a, out, elements)},
      {"copy 16UC3", call(nppiCopy_16u_C3R_Ctx, a, out, size)},
      {"copy 16UC4", call(nppiCopy_16u_C4R_Ctx, a, out, size)},
      {"copy 32FC1", call(nppiCopy_32f_C1R_Ctx, a, out, elements)},
      {"copy 32FC3", call(nppiCopy_32f_C3R_Ctx, a, out, size)},
      {"copy 32FC4", call(nppiCopy_32f_C4R_Ctx, a, out, size)},
      {"copy_masked 8UC1", call(nppiCopy_8u_C1MR_Ctx, a, out, size, mask)},
      {"copy_masked 8UC3", call(nppiCopy_8u_C3MR_Ctx, a, out, size, mask)},
      {"copy_masked 8UC4", call(nppiCopy_8u_C4MR_Ctx, a, out, size, mask)},
      {"copy_masked 16UC1", call(nppiCopy_16u_C1MR_Ctx, a, out, size, mask)},
      {"copy_masked 16UC3", call(nppiCopy_16u_C3MR_Ctx, a, out, size, mask)},
      {"copy_masked 16UC4", call(nppiCopy_16u_C4MR_Ctx, a, out, size, mask)},
      {"copy_masked 32FC1", call(nppiCopy_32f_C1MR_Ctx, a, out, size, mask)},
      {"copy_masked 32FC3", call(nppiCopy_32f_C3MR_Ctx, a, out, size, mask)},
      {"copy_masked 32FC4", call(nppiCopy_32f_C4MR_Ctx, a, out, size, mask)},
      {"convert 8UC1 16U", call(nppiConvert_8u16u_C1R_Ctx, a, out, elements)},
      {"convert 8UC1 32F", call(nppiConvert_8u32f_C1R_Ctx, a, out, elements)},
      {"convert 8UC3 32F", call(nppiConvert_8u32f_C3R_Ctx, a, out, size)},
      {"convert 8UC4 32F", call(nppiConvert_8u32f_C4R_Ctx, a, out, size)},
      {"convert 16UC1 8U", call(nppiConvert_16u8u_C1R_Ctx, a, out, elements)},
      {"convert 16UC1 32F", call(nppiConvert_16u32f_C1R_Ctx, a, out, elements)},
      {"convert 32FC1 8U", call(nppiConvert_32f8u_C1R_Ctx, a, out, elements, NPP_RND_NEAR)},
      {"convert 32FC3 8U", call(nppiConvert_32f8u_C3R_Ctx, a, out, size, NPP_RND_NEAR)},
      {"convert 32FC4 8U", call(nppiConvert_32f8u_C4R_Ctx, a, out, size, NPP_RND_NEAR)},
      {"convert 32FC1 16U", call(nppiConvert_32f16u_C1R_Ctx, a, out, elements, NPP_RND_NEAR)},
      {"convert_scaled 8UC1 32F", call(nppiScale_8u32f_C1R_Ctx, a, out, elements, of_0, of_255)},
      {"convert_scaled 8UC3 32F", call(nppiScale_8u32f_C3R_Ctx, a, out, size, of_0, of_255)},
      {"convert_scaled 8UC4 32F", call(nppiScale_8u32f_C4R_Ctx, a, out, size, of_0, of_255)},
      {"convert_scaled 32FC1 8U", call(nppiScale_32f8u_C1R_Ctx, a, out, elements, to_0, to_255)},
      {"convert_scaled 32FC3 8U", call(nppiScale_32f8u_C3R_Ctx, a, out, size, to_0, to_255)},
      {"convert_scaled 32FC4 8U", call(nppiScale_32f8u_C4R_Ctx, a, out, size, to_0, to_255)},
      {"add 8UC1", call(nppiAdd_8u_C1RSfs_Ctx, a, b, out, elements, 0)},
      {"add 8UC3", call(nppiAdd_8u_C3RSfs_Ctx, a, b, out, size, 0)},
      {"add 8UC4", call(nppiAdd_8u_C4RSfs_Ctx, a, b, out, size, 0)},
      {"add 16UC1", call(nppiAdd_16u_C1RSfs_Ctx, a, b, out, elements, 0)},
      {"add 16UC3", call(nppiAdd_16u_C3RSfs_Ctx, a, b, out, size, 0)},
      {"add 16UC4", call(nppiAdd_16u_C4RSfs_Ctx, a, b, out, size, 0)},
      {"add 32FC1", call(nppiAdd_32f_C1R_Ctx, a, b, out, elements)},
      {"add 32FC3", call(nppiAdd_32f_C3R_Ctx, a, b, out, size)},
      {"add 32FC4", call(nppiAdd_32f_C4R_Ctx, a, b, out, size)},
      {"exp 8UC1", call(nppiExp_8u_C1RSfs_Ctx, a, out, elements, 0)},
      {"exp 8UC3", call(nppiExp_8u_C3RSfs_Ctx, a, out, size, 0)},
      {"exp 16UC1", call(nppiExp_16u_C1RSfs_Ctx, a, out, elements, 0)},
      {"exp 16UC3", call(nppiExp_16u_C3RSfs_Ctx, a, out, size, 0)},
      {"exp 32FC1", call(nppiExp_32f_C1R_Ctx, a, out, elements)},
      {"exp 32FC3", call(nppiExp_32f_C3R_Ctx, a, out, size)},
      {"accumulate 32FC1", call(nppiAdd_32f_C1IR_Ctx, a, out, elements)},
      {"accumulate 32FC3", call(nppiAdd_32f_C3IR_Ctx, a, out, size)},
      {"accumulate 32FC4", call(nppiAdd_32f_C4IR_Ctx, a, out, size)},
      {"accumulate_square 8UC1 32F", call(nppiAddSquare_8u32f_C1IR_Ctx, a, out, elements)},
      {"accumulate_square 16UC1 32F", call(nppiAddSquare_16u32f_C1IR_Ctx, a, out, elements)},
      {"accumulate_square 32FC1", call(nppiAddSquare_32f_C1IR_Ctx, a, out, elements)},
      {"accumulate_product 8UC1 32F", call(nppiAddProduct_8u32f_C1IR_Ctx, a, b, out, elements)},
      {"accumulate_product 16UC1 32F", call(nppiAddProduct_16u32f_C1IR_Ctx, a, b, out, elements)},
      {"accumulate_product 32FC1", call(nppiAddProduct_32f_C1IR_Ctx, a, b, out, elements)},
      {"accumulate_weighted 8UC1 32F",
       call(nppiAddWeighted_8u32f_C1IR_Ctx, a, out, elements, weight)},
      {"accumulate_weighted 16UC1 32F",
       call(nppiAddWeighted_16u32f_C1IR_Ctx, a, out, elements, weight)},
      {"accumulate_weighted 32FC1", call(nppiAddWeighted_32f_C1IR_Ctx, a, out, elements, weight)},
      {"accumulate_weighted_masked 8UC1 32F",
       call(nppiAddWeighted_8u32f_C1IMR_Ctx, a, mask, out, size, weight)},
      {"accumulate_weighted_masked 16UC1 32F",
       call(nppiAddWeighted_16u32f_C1IMR_Ctx, a, mask, out, size, weight)},
      {"accumulate_weighted_masked 32FC1",
       call(nppiAddWeighted_32f_C1IMR_Ctx, a, mask, out, size, weight)},
  };
}

/// NPP has doubles only in its signal functions, which take one flat run.
Table signal_functions(const Case& what) {
  const Signal a{&Images::a};
  const Signal b{&Images::b};
  const Signal out{&Images::out};
  const Length length;
  return {
      {"set 64FC1", call(nppsSet_64f_Ctx, what.parameters[0], out, length)},
      {"convert 32FC1 64F", call(nppsConvert_32f64f_Ctx, a, out, length)},
      {"convert 64FC1 32F", call(nppsConvert_64f32f_Ctx, a, out, length)},
      {"add 64FC1", call(nppsAdd_64f_Ctx, a, b, out, length)},
      {"exp 64FC1", call(nppsExp_64f_Ctx, a, out, length)},
      {"accumulate 64FC1", call(nppsAdd_64f_I_Ctx, a, out, length)},
      {"accumulate_square 64FC1", call(nppsAddProduct_64f_Ctx, a, a, out, length)},
      {"accumulate_product 64FC1", call(nppsAddProduct_64f_Ctx, a, b, out, length)},
  };
}

Table rearrangements() {
  const Plane a{&Images::a};
  const Plane out{&Images::out};
  const Pixels size{&Images::a};
  const Pixels out_size{};
  Table table{
      {"transpose 8UC1", call(nppiTranspose_8u_C1R_Ctx, a, out, size)},
      {"transpose 8UC3", call(nppiTranspose_8u_C3R_Ctx, a, out, size)},
      {"transpose 8UC4", call(nppiTranspose_8u_C4R_Ctx, a, out, size)},
      {"transpose 16UC1", call(nppiTranspose_16u_C1R_Ctx, a, out, size)},
      {"transpose 16UC3", call(nppiTranspose_16u_C3R_Ctx, a, out, size)},
      {"transpose 32FC1", call(nppiTranspose_32f_C1R_Ctx, a, out, size)},
      {"transpose 32FC3", call(nppiTranspose_32f_C3R_Ctx, a, out, size)},
  };
  const auto planes = [&](const std::string& type, int count, auto* split, auto* merge) {
    table["split " + type] = call(split, a, Planes{&Images::out, count}, size);
    table["planar " + type] = table["split " + type];
    table["merge " + type] = call(merge, Planes{&Images::a, count}, out, out_size);
  };
  planes("8UC3", 3, nppiCopy_8u_C3P3R_Ctx, nppiCopy_8u_P3C3R_Ctx);
  planes("8UC4", 4, nppiCopy_8u_C4P4R_Ctx, nppiCopy_8u_P4C4R_Ctx);
  planes("16UC3", 3, nppiCopy_16u_C3P3R_Ctx, nppiCopy_16u_P3C3R_Ctx);
  planes("32FC3", 3, nppiCopy_32f_C3P3R_Ctx, nppiCopy_32f_P3C3R_Ctx);
  // NPP names a flip after the axis that stays in place.
  const auto flips = [&](const std::string& type, auto* mirror) {
    table["flip_horizontal " + type] = call(mirror, a, out, size, NPP_VERTICAL_AXIS);
    table["flip_vertical " + type] = call(mirror, a, out, size, NPP_HORIZONTAL_AXIS);
  };
  flips("8UC1", nppiMirror_8u_C1R_Ctx);
  flips("8UC3", nppiMirror_8u_C3R_Ctx);
  flips("8UC4", nppiMirror_8u_C4R_Ctx);
  flips("16UC1", nppiMirror_16u_C1R_Ctx);
  flips("16UC3", nppiMirror_16u_C3R_Ctx);
  flips("32FC1", nppiMirror_32f_C1R_Ctx);
  flips("32FC3", nppiMirror_32f_C3R_Ctx);
  return table;
}

Binder find(const Table& table, const Case& what, int channels) {
  const Depth to = what.operands.out.format.depth;
  const Depth from = what.operands.a ? what.operands.a.format.depth : to;
  const auto found =
      table.find(what.operation + (what.masked() ? "_masked " : " ") +
                 Format{from, channels}.name() + (from == to ? "" : " " + name_of(to)));
  return found == table.end() ? nullptr : found->second;
}

/// Whether every element is treated alike, so that a one-channel function serves any pixel.
bool ignores_channels(const Case& what) {
  return !what.masked() && what.operation != "set";
}

/// Five calls, through two temporaries that are allocated once.
Binder exp_sum() {
  const auto scratch = std::make_shared<pm::Mat<float>>();
  return [scratch](const Images& images, const pm::Stream& stream) -> Call {
    const NppiSize size{images.out.size.width, images.out.size.height};
    if (scratch->empty()) {
      *scratch = pm::Mat<float>(pm::Size{size.width, 2 * size.height}, pm::Rows::padded);
    }
    return [images, size, scratch, context = ordered_context_of(stream)] {
      const auto step = static_cast<int>(scratch->pitch());
      const auto lift = [&](const Image& from, float* to) {
        check(nppiScale_8u32f_C1R_Ctx(from.as<Npp8u>(), static_cast<int>(from.pitch), to, step,
                                      size, 0, 1, context));
        check(nppiExp_32f_C1IR_Ctx(to, step, size, context));
      };
      float* const left = scratch->ptr(0);
      float* const right = scratch->ptr(size.height);
      lift(images.a, left);
      lift(images.b, right);
      check(nppiAdd_32f_C1R_Ctx(left, step, right, step, images.out.as<Npp32f>(),
                                static_cast<int>(images.out.pitch), size, context));
    };
  };
}

}  // namespace

Binder npp_binder(const Case& what, Layout layout) {
  if (what.operation == "exp_sum") {
    return exp_sum();
  }
  Table table = image_functions(what);
  if (layout == Layout::whole) {
    table.merge(signal_functions(what));
  }
  const Binder exact = find(table, what, what.operands.out.format.channels);
  return exact || !ignores_channels(what) ? exact : find(table, what, 1);
}

Binder npp_rearrange_binder(const Case& what) {
  return rearrangements()[what.name];
}

Binder npp_one_channel_binder(const Case& what) {
  const int channels = what.operands.out.format.channels;
  if (channels == 1 || !ignores_channels(what)) {
    return nullptr;
  }
  const Table table = image_functions(what);
  return find(table, what, channels) ? find(table, what, 1) : nullptr;
}

}  // namespace bench
