#pragma once

#include <cstddef>
#include <cstring>

#include "harness/job.hpp"
#include "harness/workspace.hpp"

// A reduction has no destination frame. Every call writes its few numbers to one small buffer.

namespace bench {

using ReadNumber = double (*)(const std::byte* numbers, std::size_t index);

/// Reads an array of `T`.
template <class T>
double number_in(const std::byte* numbers, std::size_t index) {
  T value{};
  std::memcpy(&value, numbers + (index * sizeof(T)), sizeof(T));
  return static_cast<double>(value);
}

/// Clears that buffer, and notes how to read what the contender being bound will write to it.
std::byte* answer_buffer(ReadNumber read, const pm::Stream& stream);

/// Compares the buffer, after one call on the first set, with the case's `reduction` of the whole
/// region. Throws `std::runtime_error` with the first wrong number.
void check_answer(const Job& job, const Rotation& rotation, const pm::Stream& stream);

}  // namespace bench
