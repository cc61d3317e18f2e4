#pragma once

#include <cstdint>
#include <utility>

#include "pitchmat/core/config.hpp"
#include "pitchmat/core/error.hpp"

PITCHMAT_BEGIN_NAMESPACE
namespace detail::backend {

// The numbers that CUDA gives these failures.
inline constexpr int no_device_code = 100;
inline constexpr int wrong_device_code = 400;
inline constexpr int capture_code = 900;
inline constexpr int injected_code = 999;

/// For tests. While it lives, counts the steps on this thread that can fail (allocations, copies,
/// launches, new streams and events) and fails one: an allocation finds no memory, and any other
/// step throws `DeviceError`.
class InjectedFault {
 public:
  enum class Lasts : std::uint8_t { one_step, from_then_on };

  /// The first step is number 0.
  explicit InjectedFault(int step, Lasts lasts = Lasts::from_then_on)
      : step_(step), lasts_(lasts), outer_(std::exchange(current(), this)) {}
  InjectedFault(const InjectedFault&) = delete;
  InjectedFault& operator=(const InjectedFault&) = delete;
  ~InjectedFault() { current() = outer_; }

  [[nodiscard]] bool happened() const { return taken_ > step_; }

  /// Counts a step, and says whether it is to fail.
  static bool strikes() {
    InjectedFault* fault = current();
    if (fault == nullptr) {
      return false;
    }
    const int step = fault->taken_++;
    return fault->lasts_ == Lasts::one_step ? step == fault->step_ : step >= fault->step_;
  }

 private:
  PITCHMAT_SHARED static InjectedFault*& current() {
    thread_local InjectedFault* fault = nullptr;
    return fault;
  }

  int step_;
  Lasts lasts_;
  InjectedFault* outer_;
  mutable int taken_ = 0;
};

inline void may_fail(const char* step) {
  if (InjectedFault::strikes()) {
    throw DeviceError(failure(step, "injected fault"), injected_code);
  }
}

}  // namespace detail::backend
PITCHMAT_END_NAMESPACE
