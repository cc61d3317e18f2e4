#pragma once

// Python's side of DLPack: capsules, stream numbers and the two methods of an array.

#include <nanobind/nanobind.h>

#include <cstdint>
#include <type_traits>
#include <utility>

#include <pitchmat/interop/dlpack.hpp>

namespace example {

namespace nb = nanobind;
namespace pm = pitchmat;

template <class Managed>
inline constexpr const char* capsule_name =
    std::is_same_v<Managed, DLManagedTensor> ? "dltensor" : "dltensor_versioned";

/// The module of an array's type, or of the type that it derives from: torch, cupy or numpy.
inline nb::object library_of(nb::handle array) {
  for (const nb::handle type : array.type().attr("__mro__")) {
    const nb::object name = type.attr("__module__").attr("partition")(".")[0];
    for (const char* known : {"torch", "cupy", "numpy"}) {
      if (name.equal(nb::str(known))) {
        return nb::module_::import_(known);
      }
    }
  }
  throw nb::type_error("expected a torch, CuPy or NumPy array");
}

/// The stream that an array's library is queueing work on.
struct CurrentStream {
  explicit CurrentStream(nb::handle array) {
    const nb::object library = library_of(array);
    const nb::object name = library.attr("__name__");
    if (name.equal(nb::str("torch")) && nb::cast<bool>(array.attr("is_cuda"))) {
      use(library.attr("cuda").attr("current_stream")(array.attr("device")), "cuda_stream");
    } else if (name.equal(nb::str("cupy"))) {
      const nb::object device = array.attr("device").attr("id");
      use(library.attr("cuda").attr("get_current_stream")(device), "ptr");
    }
  }

  pm::Owner owner;  ///< CuPy destroys a stream with its Python object.
  pm::Stream stream = pm::Stream::synchronous();
  nb::object number = nb::none();  ///< As `__dlpack__` wants it.

 private:
  void use(nb::object object, const char* attribute) {
    const auto handle = nb::cast<std::uintptr_t>(object.attr(attribute));
    number = nb::int_(handle == 0 ? 1 : handle);  // DLPack calls the default stream 1.
    // NOLINTNEXTLINE(performance-no-int-to-ptr): this is how Python passes a stream.
    stream = pm::Stream::borrow(reinterpret_cast<pm::NativeStream>(handle));
    owner = pm::Owner(object.release().ptr(), [](PyObject* held) {
      if (nb::is_alive()) {
        const nb::gil_scoped_acquire lock;  // A tensor's deleter may run on any thread.
        Py_DECREF(held);
      }
    });
  }
};

/// Calls `take` with the array's tensor, ready on that stream. If it returns, it owns the tensor.
template <class Take>
auto take_tensor(nb::handle array, const CurrentStream& current, Take take) {
  const nb::object capsule = array.attr("__dlpack__")(
      nb::arg("stream") = current.number, nb::arg("max_version") = nb::make_tuple(1, 0));
  const auto consume = [&](auto* kind, const char* used_name) {
    using Managed = std::remove_pointer_t<decltype(kind)>;
    auto* managed =
        static_cast<Managed*>(PyCapsule_GetPointer(capsule.ptr(), capsule_name<Managed>));
    if (managed == nullptr) {
      throw nb::python_error();
    }
    auto result = take(managed);
    PyCapsule_SetName(capsule.ptr(), used_name);
    return result;
  };
  return PyCapsule_IsValid(capsule.ptr(), capsule_name<DLManagedTensor>) != 0
             ? consume(static_cast<DLManagedTensor*>(nullptr), "used_dltensor")
             : consume(static_cast<DLManagedTensorVersioned*>(nullptr), "used_dltensor_versioned");
}

/// A capsule that deletes its tensor unless someone takes it.
inline nb::object capsule_of(DLManagedTensorVersioned* managed) {
  using Managed = DLManagedTensorVersioned;
  PyObject* capsule = PyCapsule_New(managed, capsule_name<Managed>, [](PyObject* self) {
    if (PyCapsule_IsValid(self, capsule_name<Managed>) != 0) {
      auto* unused = static_cast<Managed*>(PyCapsule_GetPointer(self, capsule_name<Managed>));
      unused->deleter(unused);
    }
  });
  if (capsule == nullptr) {
    managed->deleter(managed);
    throw nb::python_error();
  }
  return nb::steal(capsule);
}

/// Hands a tensor to the library of `like`. That library's current stream is the one that the work
/// was queued on, so it has nothing to wait for.
inline nb::object array_of(DLManagedTensorVersioned* managed, nb::handle like) {
  const DLDevice device = managed->dl_tensor.device;
  const nb::object capsule = capsule_of(managed);
  const nb::object offer = nb::module_::import_("types").attr("SimpleNamespace")();
  offer.attr("__dlpack__") =
      nb::cpp_function([capsule](const nb::kwargs&) { return nb::borrow(capsule); });
  offer.attr("__dlpack_device__") = nb::cpp_function(
      [device] { return nb::make_tuple(static_cast<int>(device.device_type), device.device_id); });
  return library_of(like).attr("from_dlpack")(offer);
}

}  // namespace example
