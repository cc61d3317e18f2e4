#pragma once

#include <opencv2/core.hpp>

#include <new>
#include <optional>
#include <string>
#include <type_traits>

#include "pitchmat/backend/types.hpp"
#include "pitchmat/core/config.hpp"
#include "pitchmat/core/error.hpp"
#include "pitchmat/runtime/call.hpp"
#include "pitchmat/runtime/shared_wait.hpp"

// Internal: how the layer reports errors. Every one is a cv::Exception that names the operation.

PITCHMAT_BEGIN_NAMESPACE
namespace opencv::detail {

/// The user's call that this thread is in. When one operation uses another, the outer one counts.
class Operation {
 public:
  PITCHMAT_NOINLINE explicit Operation(const char* name) : operation_scope_(name) {
    if (state().depth++ == 0) {
      state().wait = &wait_.emplace();
    }
  }
  Operation(const Operation&) = delete;
  Operation& operator=(const Operation&) = delete;
  PITCHMAT_NOINLINE ~Operation() {
    if (--state().depth == 0) {
      state() = {};
    }
  }

  /// Says whether the running operation has a stream. If the user's call has none, its steps share
  /// one wait, which `finish` makes.
  static void note_stream(bool has_stream) {
    if (!has_stream && state().depth == 1) {
      state().wait->enable();
    }
  }

  void finish() {
    if (wait_) {
      wait_->finish();
    }
  }

  PITCHMAT_NOINLINE static const char* name() {
    const char* running = pitchmat::detail::running_operation();
    return running != nullptr ? running : "GpuMat";
  }

  /// The device of its first source, where new memory goes if the stream does not say.
  static int device() { return state().device; }
  static void follow(int data_device) {
    if (state().depth != 0 && state().device == pitchmat::detail::any_device) {
      state().device = data_device;
    }
  }

 private:
  struct State {
    int depth = 0;
    pitchmat::detail::SharedWait* wait = nullptr;
    int device = pitchmat::detail::any_device;
  };

  PITCHMAT_SHARED static State& state() {
    thread_local State current;
    return current;
  }

  pitchmat::detail::OperationScope operation_scope_;
  std::optional<pitchmat::detail::SharedWait> wait_;  ///< Only the outer one has it.
};

/// "CV_8UC3", for a message.
PITCHMAT_COLD inline std::string type_name(int type) {
  return cv::typeToString(type);
}

using pitchmat::detail::MessagePart;

inline MessagePart part_of(const std::string& text) {
  return text.c_str();
}

inline MessagePart part_of(cv::Size size) {
  return Size{size.width, size.height};
}

inline MessagePart part_of(const char* text) {
  return text;
}

inline MessagePart part_of(MessagePart part) {
  return part;
}

[[noreturn]] PITCHMAT_COLD inline void raise(cv::Error::Code code, const char* operation,
                                             const char* text) {
  throw cv::Exception(code, text, operation, "pitchmat/opencv.hpp", 0);
}

[[noreturn]] PITCHMAT_COLD inline void raise_composed(cv::Error::Code code, const char* operation,
                                                      pitchmat::detail::MessageParts parts) {
  raise(code, operation, pitchmat::detail::compose_message(operation, nullptr, parts).c_str());
}

/// Throws. A part is a string, a number or a size.
template <class... Parts>
[[noreturn]] PITCHMAT_COLD void fail(cv::Error::Code code, const char* operation,
                                     const Parts&... parts) {
  raise_composed(code, operation, {part_of(parts)...});
}

/// Throws the exception that is being handled, as a `cv::Exception` if it is the library's.
[[noreturn]] PITCHMAT_COLD inline void translate_exception() {
  try {
    throw;
  } catch (const InvalidArgument& error) {
    raise(cv::Error::StsBadArg, Operation::name(), error.what());
  } catch (const DeviceError& error) {
    raise(cv::Error::GpuApiCallError, Operation::name(), error.what());
  } catch (const std::bad_alloc& error) {
    raise(cv::Error::StsNoMem, Operation::name(), error.what());
  }
}

/// Runs the body of a public function, and returns what it does.
template <class Body>
decltype(auto) guarded(const char* name, Body&& body) {
  Operation operation(name);
  try {
    if constexpr (std::is_void_v<decltype(body())>) {
      body();
      operation.finish();
    } else {
      decltype(auto) result = body();
      operation.finish();
      return result;
    }
  } catch (...) {
    translate_exception();
  }
}

}  // namespace opencv::detail
PITCHMAT_END_NAMESPACE
