#pragma once

#include <cstddef>
#include <cub/device/device_transform.cuh>
#include <cuda/std/tuple>
#include <type_traits>

#include "harness/driver.hpp"
#include "peers/cub_build.hpp"
#include "pitchmat/core/saturate.hpp"

// What the plain and the masked cases share: the functors, and the call of DeviceTransform.

namespace bench::BENCH_CUB {

/// The float type that pitchmat works in for these depths.
template <class... T>
using Real = std::conditional_t<(std::is_same_v<T, double> || ...), double, float>;

/// Aligned as far as its size allows, so that it moves in wide accesses.
template <class T, int C>
struct alignas(C == 3               ? sizeof(T)
               : sizeof(T) * C > 16 ? 16
                                    : sizeof(T) * C) Pixel {
  T values[C];
};

template <class T, int C>
Pixel<T, C> color_of(const Case& what) {
  Pixel<T, C> color{};
  for (int channel = 0; channel < C; ++channel) {
    color.values[channel] = static_cast<T>(what.parameters[channel]);
  }
  return color;
}

template <class To>
struct Convert {
  template <class From>
  __device__ To operator()(From a) const {
    return pm::saturate_cast<To>(a);
  }
};

struct Add {
  template <class T>
  __device__ T operator()(T a, T b) const {
    return pm::saturate_cast<T>(a + b);
  }
};

template <class R>
struct Weighted {
  R weight;

  template <class T>
  __device__ R operator()(T a, R average) const {
    return (average * (1 - weight)) + (a * weight);
  }
};

/// Reads one of the images as an array of `T`.
template <class T, Image Images::* Which>
struct Read {
  static const T* from(const Images& images) { return (images.*Which).template as<const T>(); }
};

template <class T>
using ReadA = Read<T, &Images::a>;
template <class T>
using ReadB = Read<T, &Images::b>;
template <class T>
using ReadOut = Read<T, &Images::out>;
using ReadMask = Read<std::uint8_t, &Images::mask>;

/// Fills the destination, as an array of `Out`, with `functor(inputs...)`.
template <class Out, class... Inputs, class Functor>
Binder transform(Functor functor) {
  return [functor](const Images& images, const pm::Stream& stream) -> Call {
    const auto inputs = ::cuda::std::make_tuple(Inputs::from(images)...);
    Out* const out = images.out.as<Out>();
    const auto count =
        static_cast<int>(images.out.pixels() * images.out.format.bytes() / sizeof(Out));
    return [functor, inputs, out, count, handle = stream.get()] {
      driver::check(
          CUB_NS_QUALIFIER::DeviceTransform::Transform(inputs, out, count, functor, handle));
    };
  };
}

}  // namespace bench::BENCH_CUB
