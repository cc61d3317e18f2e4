#pragma once

#include <string>
#include <type_traits>

#include "pitchmat/core/error.hpp"
#include "support/support.hpp"

/// The message of the `Error` that `action` throws.
template <class Error = pm::InvalidArgument, class Action>
std::string error_of(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "nothing was thrown";
}

/// Checks that an expression throws `InvalidArgument` with exactly this message.
#define CHECK_REJECTS(expression, message) \
  CHECK(error_of([&] { static_cast<void>(expression); }) == "pitchmat: " message)

template <class T, int C>
struct Format {
  using Element = T;
  static constexpr int channels = C;
};

template <class... T, class Visit>
void for_each_format_of(Visit visit) {
  ((visit(Format<T, 1>{}), visit(Format<T, 2>{}), visit(Format<T, 3>{}), visit(Format<T, 4>{})),
   ...);
}

/// Calls `visit(Format<T, C>{})` for every depth and channel count.
template <class Visit>
void for_each_format(Visit visit) {
  for_each_format_of<u8, s8, u16, s16, s32, f16, bf16, f32, f64>(visit);
}
