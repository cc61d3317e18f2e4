// A Python module that takes torch and CuPy arrays, works on the caller's current stream, and
// returns arrays of the same library. No pixel is copied on the way in or out.

#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>

#include <array>
#include <cstdint>
#include <variant>

#include <pitchmat/elementwise.hpp>
#include <pitchmat/interop/dlpack.hpp>

#include "python_dlpack.hpp"

namespace nb = nanobind;
namespace pm = pitchmat;

namespace {

using Triple = std::array<double, 3>;

nb::object normalize(nb::handle array, const Triple& mean, const Triple& deviation) {
  const example::CurrentStream current(array);
  const auto image = example::take_tensor(
      array, current, [](auto* tensor) { return pm::from_dlpack<const std::uint8_t, 3>(tensor); });

  pm::Mat<float> planes;
  pm::evaluate((image * (1 / 255.0) - pm::Scalar{mean[0], mean[1], mean[2]}) /
                   pm::Scalar{deviation[0], deviation[1], deviation[2]},
               pm::planar<3>(planes), current.stream);
  return example::array_of(pm::planar_to_dlpack<3>(planes, current.stream, current.owner), array);
}

template <class... Depths>
struct AnyDepth {
  using Mat = std::variant<pm::Mat<Depths>...>;

  /// A tensor's depth is known only at run time, so each is tried in turn.
  template <class Managed>
  static Mat take(Managed* tensor) {
    return take_as<Depths...>(tensor);
  }

 private:
  template <class T, class... Others, class Managed>
  static Mat take_as(Managed* tensor) {
    if (pm::dlpack_holds<T>(tensor->dl_tensor)) {
      return pm::from_dlpack<T>(tensor);
    }
    if constexpr (sizeof...(Others) != 0) {
      return take_as<Others...>(tensor);
    } else {
      throw nb::type_error("no matrix has elements of this type");
    }
  }
};

nb::object crop(nb::handle array, int x, int y, int width, int height) {
  using Any = AnyDepth<std::uint8_t, std::int8_t, std::uint16_t, std::int16_t, std::int32_t,
                       pm::Half, pm::BFloat16, float, double>;
  const example::CurrentStream current(array);
  const auto region = [&](const auto& mat) {
    return pm::to_dlpack(mat(pm::Rect{x, y, width, height}), current.stream, current.owner);
  };
  const Any::Mat mat =
      example::take_tensor(array, current, [](auto* tensor) { return Any::take(tensor); });
  return example::array_of(std::visit(region, mat), array);
}

}  // namespace

NB_MODULE(fused_images, module) {
  module.attr("backend") = pm::backend_name;
  module.def("normalize", normalize, nb::arg("image"), nb::arg("mean"), nb::arg("deviation"),
             "(image / 255 - mean) / deviation in one kernel, from (H, W, 3) bytes to (3, H, W) "
             "floats.");
  module.def("crop", crop, nb::arg("array"), nb::arg("x"), nb::arg("y"), nb::arg("width"),
             nb::arg("height"), "A region of an (H, W) array that shares its memory.");
  module.def(
      "synchronize", [] { pm::Device::current().synchronize(); },
      "Waits for the device, and lets go of the arrays that its work was reading.");
  module.def(
      "buffers", [] { return pm::BufferPool::default_pool().statistics().buffers; },
      "How many results of `normalize` are alive.");
}
