#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include "cases/cases.hpp"
#include "cases/define.hpp"
#include "pitchmat/ops/channels.hpp"
#include "pitchmat/ops/geometry.hpp"

// Operations that move elements and change none. Planes lie one below another in one operand.

namespace bench {
namespace {

double unchanged(const Sample& sample) {
  return sample.a;
}

template <class M>
void geometry_of(Cases& cases) {
  const auto flip = [](pm::Flip how) {
    return [how](const M& a, const M& out, const pm::Stream& stream) {
      pm::flip(a, out, how, stream);
    };
  };
  define<M, M>(cases, "flip_horizontal", flip(pm::Flip::horizontal), unchanged).source_of =
      [](Place to, pm::Size size) { return Place{size.width - 1 - to.x, to.y, to.channel}; };
  define<M, M>(cases, "flip_vertical", flip(pm::Flip::vertical), unchanged).source_of =
      [](Place to, pm::Size size) { return Place{to.x, size.height - 1 - to.y, to.channel}; };

  Case& transposed = define<M, M>(
      cases, "transpose",
      [](const M& a, const M& out, const pm::Stream& stream) { pm::transpose(a, out, stream); },
      unchanged);
  transposed.operands.out.transposed = true;
  transposed.source_of = [](Place to, pm::Size /*size*/) { return Place{to.y, to.x, to.channel}; };
}

/// Separate matrices, in the array that `split` and `merge` take.
template <class Plane, int C>
struct Planes {
  Plane each[C];

  Planes(const Image& stack, const pm::Stream& stream) {
    for (int index = 0; index < C; ++index) {
      each[index] = handle<Plane>(stack.plane(index, C), stream);
    }
  }
};

template <class T, int C>
void channels_of(Cases& cases) {
  using M = pm::Mat<T, C>;
  using Plane = pm::Mat<T>;
  const Operand pixels = detail::operand_of<M>();
  Operand planes = detail::operand_of<Plane>();
  planes.planes = C;

  const auto split = [](const Images& images, const pm::Stream& stream) -> Call {
    return [from = handle<M>(images.a, stream), to = Planes<Plane, C>(images.out, stream),
            &stream] { pm::split(from, to.each, stream); };
  };
  const auto planar = [](const M& a, const Plane& stack, const pm::Stream& stream) {
    pm::to_planar(a, stack, stream);
  };
  const auto merge = [](const Images& images, const pm::Stream& stream) -> Call {
    return [from = Planes<Plane, C>(images.a, stream), to = handle<M>(images.out, stream),
            &stream] { pm::merge(from.each, to, stream); };
  };
  const auto from_pixels = [](Place to, pm::Size size) {
    return Place{to.x, to.y % size.height, to.y / size.height};
  };
  detail::append(cases, "split", false, {pixels, planes}, split, unchanged).source_of = from_pixels;
  detail::append(cases, "planar", false, {pixels, planes}, binder<M, Plane>(planar), unchanged)
      .source_of = from_pixels;
  Case& merged = detail::append(cases, "merge", false, {planes, pixels}, merge, unchanged);
  merged.name = "merge " + pixels.format.name();
  merged.source_of = [](Place to, pm::Size size) {
    return Place{to.x, to.y + (to.channel * (size.height / C)), 0};
  };
}

template <class T, int C>
void rearrangements_of(Cases& cases) {
  geometry_of<pm::Mat<T, C>>(cases);
  if constexpr (C > 1) {
    channels_of<T, C>(cases);
  }
}

}  // namespace

void rearrange_cases(Cases& cases) {
  rearrangements_of<std::uint8_t, 1>(cases);
  rearrangements_of<std::uint8_t, 3>(cases);
  rearrangements_of<std::uint8_t, 4>(cases);
  rearrangements_of<std::uint16_t, 1>(cases);
  rearrangements_of<std::uint16_t, 3>(cases);
  rearrangements_of<float, 1>(cases);
  rearrangements_of<float, 3>(cases);
}

}  // namespace bench
