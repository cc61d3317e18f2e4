#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>

#include <cstddef>
#include <cstdint>
#include <cub/device/device_reduce.cuh>
#include <limits>
#include <memory>
#include <type_traits>

#include "harness/answer.hpp"
#include "harness/driver.hpp"
#include "peers/cub_build.hpp"
#include "pitchmat/memory/mat.hpp"

// cub::DeviceReduce over a bare pointer if the image is continuous, else through an iterator.

namespace bench::BENCH_CUB {

template <class T>
struct Pitched {
  const std::byte* data;
  std::size_t pitch;
  unsigned width;

  __host__ __device__ T operator()(unsigned index) const {
    return reinterpret_cast<const T*>(data + (index / width * pitch))[index % width];
  }
};

/// In the types that pitchmat adds in.
template <class T>
struct Sum {
  using Total = std::conditional_t<std::is_integral_v<T>, std::int64_t, double>;
  using Answer = double;

  struct ToDouble {
    __host__ __device__ double operator()(Total total) const { return static_cast<double>(total); }
  };

  template <class Input>
  static cudaError_t run(void* buffer, std::size_t& bytes, Input input, int count,
                         std::byte* answer, cudaStream_t stream) {
    const auto out = THRUST_NS_QUALIFIER::make_transform_output_iterator(
        reinterpret_cast<double*>(answer), ToDouble{});
    return CUB_NS_QUALIFIER::DeviceReduce::Reduce(buffer, bytes, input, out, count,
                                                  ::cuda::std::plus<>{}, Total{0}, stream);
  }
};

template <class T>
struct MinMax {
  using Answer = T;

  struct Span {
    T low;
    T high;
  };

  struct Merge {
    __host__ __device__ Span operator()(Span a, Span b) const {
      return {b.low < a.low ? b.low : a.low, b.high > a.high ? b.high : a.high};
    }
  };

  struct Alone {
    __host__ __device__ Span operator()(T value) const { return {value, value}; }
  };

  template <class Input>
  static cudaError_t run(void* buffer, std::size_t& bytes, Input input, int count,
                         std::byte* answer, cudaStream_t stream) {
    const Span none{std::numeric_limits<T>::max(), std::numeric_limits<T>::lowest()};
    return CUB_NS_QUALIFIER::DeviceReduce::TransformReduce(buffer, bytes, input,
                                                           reinterpret_cast<Span*>(answer), count,
                                                           Merge{}, Alone{}, none, stream);
  }
};

template <class T, class Reduction>
Binder reduce() {
  const auto buffer = std::make_shared<pm::Mat<std::uint8_t>>();
  return [buffer](const Images& images, const pm::Stream& stream) -> Call {
    const Image& source = images.a;
    const auto count = static_cast<int>(source.elements());
    std::byte* const answer = answer_buffer(number_in<typename Reduction::Answer>, stream);
    const cudaStream_t handle = stream.get();
    const auto over = [&](auto input) -> Call {
      std::size_t needed = 0;
      driver::check(Reduction::run(nullptr, needed, input, count, answer, handle));
      if (buffer->empty()) {
        *buffer = pm::Mat<std::uint8_t>(pm::Size{static_cast<int>(needed), 1});
      }
      return [buffer, input, count, answer, handle] {
        std::size_t bytes = buffer->row_bytes();
        driver::check(Reduction::run(buffer->data(), bytes, input, count, answer, handle));
      };
    };
    if (source.pitch == source.row_bytes()) {
      return over(source.as<const T>());
    }
    return over(THRUST_NS_QUALIFIER::make_transform_iterator(
        THRUST_NS_QUALIFIER::counting_iterator<unsigned>(0),
        Pitched<T>{source.data, source.pitch, static_cast<unsigned>(source.size.width)}));
  };
}

template <class T>
Binder reduce_of(const Case& what) {
  return what.operation == "sum" ? reduce<T, Sum<T>>() : reduce<T, MinMax<T>>();
}

Binder reduce_binder(const Case& what) {
  switch (what.operands.a.format.depth) {
    case Depth::u8:
      return reduce_of<std::uint8_t>(what);
    case Depth::u16:
      return reduce_of<std::uint16_t>(what);
    case Depth::f32:
      return reduce_of<float>(what);
    default:
      return nullptr;
  }
}

}  // namespace bench::BENCH_CUB
