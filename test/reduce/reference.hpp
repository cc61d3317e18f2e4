#pragma once

#include <catch2/catch_template_test_macros.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "pitchmat/core/pixel.hpp"
#include "pitchmat/ops/where.hpp"
#include "support/board.hpp"
#include "support/support.hpp"

inline constexpr double infinite = std::numeric_limits<double>::infinity();

/// One channel of a result that is a `Pixel`, or with one channel a bare value.
template <class T>
T channel(const T& value, int /*c*/) {
  return value;
}

template <class T, int C>
T channel(const pm::Pixel<T, C>& pixel, int c) {
  return pixel[c];
}

/// Calls `visit(value, place)` in row order, where the mask is set if there is one.
template <class Visit>
void each_value(const Board& image, const Board* mask, pm::Rect area, int c, Visit visit) {
  for (int y = area.y; y < area.y + area.height; ++y) {
    for (int x = area.x; x < area.x + area.width; ++x) {
      if (mask == nullptr || (*mask)(y, x, c) != 0) {
        visit(image(y, x, c), pm::Point{x, y});
      }
    }
  }
}

inline pm::Rect all_of(pm::Size size) {
  return {0, 0, size.width, size.height};
}

inline Values chosen(const Board& image, const Board* mask, pm::Rect area, int c) {
  Values values;
  each_value(image, mask, area, c, [&](double value, pm::Point) { values.push_back(value); });
  return values;
}

template <class Term>
long double total(const Values& values, Term term) {
  long double sum = 0;
  for (const double value : values) {
    sum += term(static_cast<long double>(value));
  }
  return sum;
}

inline long double total(const Values& values) {
  return total(values, [](long double x) { return x; });
}

inline bool near(double found, long double expected, double relative = 1e-12) {
  return std::abs(found - expected) <= relative * std::max(1.0L, std::abs(expected));
}

/// A reduction in both of its forms: `reduce(stream)` and `reduce(to, stream)`.
#define REDUCTION(name, ...) \
  std::pair(#name, [&](auto&&... rest) { return pm::name(__VA_ARGS__, rest...); })

/// What a `REDUCTION` returns to the host, in the trial's mode.
template <class Reduction>
auto returned(const Trial& trial, const Reduction& reduction) {
  decltype(reduction.second(trial.stream)) result{};
  trial.run_blocking(reduction.first, [&](const pm::Stream& on) { result = reduction.second(on); });
  return result;
}

/// What a `REDUCTION` stores in a row of `length` pixels, in the trial's mode.
template <int C, class Reduction>
Values stored(Trial& trial, int length, const Reduction& reduction) {
  const Image<f64, C> to(trial, {length, 1});
  trial.run(reduction.first, [&](const pm::Stream& on) { reduction.second(to.mat, on); });
  return to.values();
}

/// The image, under its mask if `Masked`.
template <bool Masked, class Mat, class Mask>
auto source_of(const Mat& image, const Mask& mask) {
  if constexpr (Masked) {
    return pm::where(image, mask);
  } else {
    return image;
  }
}

/// The usual trials, and two with enough pixels for every thread to loop on the host back end and
/// for many blocks on a GPU.
inline std::vector<Trial> reduction_trials() {
  std::vector<Trial> all = trials();
  all.push_back({{701, 131}, Lie::packed, 101});
  all.push_back({{1203, 77}, Lie::scattered, 102});
  return all;
}
