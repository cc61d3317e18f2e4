#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "frames.hpp"

namespace example {

/// An endless video for when the user has none: three balls bounce in front of a still landscape.
class Scene {
 public:
  explicit Scene(FrameShape shape) : shape_(shape), landscape_(shape.bytes()) {
    for (int y = 0; y < shape.size.height; ++y) {
      for (int x = 0; x < shape.size.width; ++x) {
        paint(landscape_.data(), x, y, landscape_at(x / height(), y / height()));
      }
    }
  }

  /// Fills a packed frame with the next picture.
  void draw(std::uint8_t* pixels) {
    std::copy(landscape_.begin(), landscape_.end(), pixels);
    draw_ball(pixels, {235, 50, 40}, 0.09, 0.0131);
    draw_ball(pixels, {255, 250, 240}, 0.06, 0.0173);
    draw_ball(pixels, {60, 20, 130}, 0.075, 0.0227);
    ++time_;
  }

 private:
  using Rgb = std::array<double, 3>;

  [[nodiscard]] double height() const { return shape_.size.height; }

  /// Lengths here and below are in picture heights.
  static Rgb landscape_at(double x, double y) {
    if (y > 0.75) {
      const bool light = (static_cast<int>(x * 8) + static_cast<int>(y * 16)) % 2 == 0;
      return light ? Rgb{170, 150, 120} : Rgb{130, 110, 90};
    }
    if (y > 0.55 + (0.07 * std::sin(x * 5))) {
      return {60, 200 - (100 * y), 70};
    }
    if (std::hypot(x - 0.3, y - 0.2) < 0.09) {
      return {255, 220, 90};
    }
    return {90 + (150 * y), 150 + (110 * y), 235};
  }

  void draw_ball(std::uint8_t* pixels, const Rgb& colour, double radius, double speed) const {
    const double travelled = speed * static_cast<double>(time_);
    const double across = std::abs(std::fmod(travelled, 2.0) - 1);
    const double lift = 0.6 * std::abs(std::sin(travelled * 7));
    const int r = static_cast<int>(radius * height());
    const int centre_x = r + static_cast<int>(across * (shape_.size.width - (2 * r)));
    const int centre_y = static_cast<int>((0.9 - radius - lift) * height());
    for (int dy = -r; dy <= r; ++dy) {
      for (int dx = -r; dx <= r; ++dx) {
        if ((dx * dx) + (dy * dy) <= r * r) {
          paint(pixels, centre_x + dx, centre_y + dy, colour);
        }
      }
    }
  }

  void paint(std::uint8_t* pixels, int x, int y, const Rgb& colour) const {
    const auto [size, format] = shape_;
    if (x < 0 || x >= size.width || y < 0 || y >= size.height) {
      return;
    }
    std::uint8_t* pixel = pixels + (((std::ptrdiff_t{y} * size.width) + x) * format.channels);
    if (format.channels == 1) {
      pixel[0] = static_cast<std::uint8_t>((colour[0] + colour[1] + colour[2]) / 3);
      return;
    }
    for (std::size_t c = 0; c < 3; ++c) {
      pixel[c] = static_cast<std::uint8_t>(colour[format.blue_first ? 2 - c : c]);
    }
  }

  FrameShape shape_;
  std::vector<std::uint8_t> landscape_;
  std::int64_t time_ = 0;
};

}  // namespace example
