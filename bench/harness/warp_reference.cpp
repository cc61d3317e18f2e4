#include "harness/warp_reference.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <utility>
#include <vector>

#include "harness/image.hpp"
#include "pitchmat/memory/transfer.hpp"

namespace bench::warps {
namespace {

using Weights = std::vector<std::pair<int, double>>;

/// `axis(index, from, to)` gives the source's pixels and weights in one direction.
LazyImage resample(const LazyImage& image, pm::Size size,
                   const std::function<Weights(int, int, int)>& axis) {
  const int channels = image.channels();
  return {size, channels, [=](int y) {
            LazyImage::Row row(static_cast<std::size_t>(size.width) * channels);
            for (const auto& [line, down] : axis(y, image.size().height, size.height)) {
              const LazyImage::Row& source = image.row(line);
              for (int x = 0; x < size.width; ++x) {
                for (const auto& [column, across] : axis(x, image.size().width, size.width)) {
                  for (int c = 0; c < channels; ++c) {
                    row[(x * channels) + c] += down * across * source[(column * channels) + c];
                  }
                }
              }
            }
            for (double& value : row) {
              value = std::clamp(value, 0.0, 255.0);
            }
            return row;
          }};
}

Weights covered(int index, int from, int to) {
  const double scale = static_cast<double>(from) / to;
  const double begin = index * scale;
  Weights weights;
  for (auto i = static_cast<int>(begin); i < std::min<double>(begin + scale, from); ++i) {
    weights.emplace_back(i,
                         (std::min(begin + scale, i + 1.0) - std::max<double>(begin, i)) / scale);
  }
  return weights;
}

LazyImage sample(const LazyImage& image, double outside,
                 const std::function<std::array<double, 2>(int, int)>& source) {
  const pm::Size size = image.size();
  const int channels = image.channels();
  return {size, channels, [=](int y) {
            LazyImage::Row row(static_cast<std::size_t>(size.width) * channels);
            for (int x = 0; x < size.width; ++x) {
              const auto [u, v] = source(x, y);
              for (int k = 0; k < 4; ++k) {
                const int column = static_cast<int>(std::floor(u)) + (k % 2);
                const int line = static_cast<int>(std::floor(v)) + (k / 2);
                const bool inside =
                    column >= 0 && column < size.width && line >= 0 && line < size.height;
                const double weight = (1 - std::abs(u - column)) * (1 - std::abs(v - line));
                for (int c = 0; c < channels; ++c) {
                  row[(x * channels) + c] +=
                      weight * (inside ? image.row(line)[(column * channels) + c] : outside);
                }
              }
            }
            return row;
          }};
}

/// The column and the row of each pixel's source under a lens's barrel distortion. The reference
/// reads these stored floats too, because GCC 12 at -O3 drops a rounding to float and back.
const std::array<std::vector<float>, 2>& barrel_maps(pm::Size size) {
  static pm::Size known;
  static std::array<std::vector<float>, 2> planes;
  if (size != known) {
    planes = {};
    for (int y = 0; y < size.height; ++y) {
      for (int x = 0; x < size.width; ++x) {
        const double u = (x - (size.width / 2.0)) / size.width;
        const double v = (y - (size.height / 2.0)) / size.width;
        const double scale = size.width * (1 - (0.2 * ((u * u) + (v * v))));
        planes[0].push_back(static_cast<float>((size.width / 2.0) + (u * scale)));
        planes[1].push_back(static_cast<float>((size.height / 2.0) + (v * scale)));
      }
    }
    known = size;
  }
  return planes;
}

}  // namespace

LazyImage resize(const LazyImage& image, pm::Size size, Kernel kernel, double sharpness) {
  if (kernel == Kernel::area) {
    return resample(image, size, covered);
  }
  return resample(image, size, [=](int index, int from, int to) {
    const double centre = ((index + 0.5) * from / to) - 0.5;
    const auto whole = static_cast<int>(std::floor(centre));
    const int reach = kernel == Kernel::cubic ? 2 : 1;
    Weights weights;
    for (int i = whole + 1 - reach; i <= whole + reach; ++i) {
      const double d = std::abs(centre - i);
      const double cubic = d < 1 ? ((sharpness + 2) * d * d * d) - ((sharpness + 3) * d * d) + 1
                                 : sharpness * (d - 1) * (d - 2) * (d - 2);
      weights.emplace_back(std::clamp(i, 0, from - 1), kernel == Kernel::cubic ? cubic : 1 - d);
    }
    return weights;
  });
}

LazyImage pyramid_down(const LazyImage& image) {
  const std::vector<double> weights = reference::gaussian_weights(5);
  const pm::Size half{(image.size().width + 1) / 2, (image.size().height + 1) / 2};
  return resample(reference::separable(image, weights, weights), half,
                  [](int index, int, int) { return Weights{{2 * index, 1}}; });
}

std::array<std::array<double, 3>, 2> turn_back(pm::Size size, double degrees) {
  const double c = std::cos(degrees * M_PI / 180);
  const double s = std::sin(degrees * M_PI / 180);
  const double x = size.width / 2.0;
  const double y = size.height / 2.0;
  return {{{c, -s, x - (c * x) + (s * y)}, {s, c, y - (s * x) - (c * y)}}};
}

LazyImage turn(const LazyImage& image, double degrees, double outside) {
  return sample(image, outside, [m = turn_back(image.size(), degrees)](int x, int y) {
    return std::array{(m[0][0] * x) + (m[0][1] * y) + m[0][2],
                      (m[1][0] * x) + (m[1][1] * y) + m[1][2]};
  });
}

LazyImage undistort(const LazyImage& image, double outside) {
  return sample(image, outside, [size = image.size()](int x, int y) {
    const auto& [columns, rows] = barrel_maps(size);
    const int at = (y * size.width) + x;
    return std::array<double, 2>{columns[at], rows[at]};
  });
}

Maps::Maps(pm::Size size, const pm::Stream& stream) {
  const auto& [columns, rows] = barrel_maps(size);
  pm::upload(pm::host_view(columns, size), x, stream);
  pm::upload(pm::host_view(rows, size), y, stream);
  stream.synchronize();
}

}  // namespace bench::warps
