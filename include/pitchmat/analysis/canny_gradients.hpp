#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "pitchmat/analysis/row_access.hpp"
#include "pitchmat/backend/intrinsics.hpp"
#include "pitchmat/backend/word.hpp"
#include "pitchmat/core/config.hpp"
#include "pitchmat/core/meta.hpp"
#include "pitchmat/core/view.hpp"

// Where Canny's derivatives come from. A thread walks down a strip of columns, and a source has
//   Derivative                   the type of a derivative
//   Magnitude                    one that holds the sum of the squares of two, exactly. If it has a
//                                sign, it also holds a derivative times 2^17
//   Cursor, start(x, y, rows)    what the thread keeps, set up for that many rows from `y` on
//   next(cursor, x, y, dx, dy)   the strip's derivatives in the next row
// What it gives for a pixel outside the image is not used.

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

/// A thread decides on 8 pixels of a row, and needs the magnitude of one more on either side.
inline constexpr int canny_strip = 10;

template <class T>
PITCHMAT_HD const T* nearest_row(const View<const T>& image, int y) {
  return image.ptr(least(greatest(y, 0), image.rows() - 1));
}

template <class T>
PITCHMAT_HD void prefetch_strip(const View<const T>& image, int x, int y, int rows) {
  PITCHMAT_NO_UNROLL
  for (int j = 0; j < rows; ++j) {
    backend::prefetch(reinterpret_cast<std::uintptr_t>(nearest_row(image, y + j) +
                                                       least(x + 1, image.cols() - 1)));
  }
}

/// Sobel's 3x3 derivatives of bytes, with a replicated border. They are whole numbers in floats,
/// which the card adds at twice the rate of integers, and whose absolute values cost nothing.
template <class T>
struct SobelGradients {
  using Derivative = float;
  using Magnitude = float;
  static constexpr int columns = canny_strip + 2;

  /// A row's pixels, as they come from memory.
  struct Words {
    std::uint32_t bits[4];
    std::uint32_t shift;  ///< The bits before the first pixel, modulo 32.
  };

  struct Cursor {
    float above[columns];
    float middle[columns];
    Words below;  ///< Asked for a row early, so that the thread does not wait for it.
  };

  View<const T> image;

  [[nodiscard]] PITCHMAT_HD Cursor start(int x, int y, int /*rows*/) const {
    const Words above = load(x - 1, y - 1);
    const Words middle = load(x - 1, y);
    Cursor cursor;
    cursor.below = load(x - 1, y + 1);
    unpack(above, cursor.above);
    unpack(middle, cursor.middle);
    return cursor;
  }

  PITCHMAT_HD void next(Cursor& cursor, int x, int y, float* dx, float* dy) const {
    float below[columns];
    unpack(cursor.below, below);
    cursor.below = load(x - 1, y + 2);
    float smooth[columns];
    float slope[columns];
    PITCHMAT_UNROLL
    for (int i = 0; i < columns; ++i) {
      smooth[i] = weighted(cursor.above[i], cursor.middle[i], below[i]);
      slope[i] = below[i] - cursor.above[i];
      cursor.above[i] = cursor.middle[i];
      cursor.middle[i] = below[i];
    }
    PITCHMAT_UNROLL
    for (int i = 0; i < canny_strip; ++i) {
      dx[i] = smooth[i + 2] - smooth[i];
      dy[i] = weighted(slope[i], slope[i + 1], slope[i + 2]);
    }
  }

 private:
  static PITCHMAT_HD float weighted(float a, float b, float c) { return (2 * b) + a + c; }

  [[nodiscard]] PITCHMAT_HD Words load(int x, int y) const {
    const T* const row = nearest_row(image, y);
    if (x < 3 || x > image.cols() - 16) {
      const auto pack = load_singly_from_row<columns>(row, x, image.cols());
      return {{pack.bits[0], pack.bits[1], pack.bits[2], 0}, 0};
    }
    const auto address = static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(row + x));
    Words words{{}, 8 * address};
    PITCHMAT_UNROLL
    for (int i = 0; i < 4; ++i) {
      words.bits[i] =
          backend::load_word<4>(row + x - (address % 4) + (std::ptrdiff_t{4} * i)).parts[0];
    }
    return words;
  }

  /// Each pixel plus 2^15, which takes no conversion. The weights of a derivative add up to zero.
  static PITCHMAT_HD void unpack(const Words& words, float* pixels) {
    PITCHMAT_UNROLL
    for (int i = 0; i < columns; ++i) {
      const std::uint32_t four =
          backend::funnel_shift(words.bits[i / 4], words.bits[(i / 4) + 1], words.shift);
      pixels[i] =
          bit_cast<float>(backend::permute_bytes(four, 0x47000000, 0x7404 + (16 * (i % 4))));
    }
  }
};

/// Four weights as the bytes of a word.
PITCHMAT_HD constexpr std::uint32_t byte_weights(int a, int b, int c, int d = 0) {
  const auto byte = [](int weight) { return static_cast<std::uint32_t>(weight) & 0xFF; };
  return byte(a) | (byte(b) << 8) | (byte(c) << 16) | (byte(d) << 24);
}

/// Takes 128 from each byte of a word, to give signed ones. The weights of a derivative add up to
/// zero, so that changes nothing.
inline constexpr std::uint32_t byte_signs = 0x80808080;

/// Sobel's 5x5 or 7x7 derivatives of bytes, with a replicated border. As in OpenCV the larger are
/// divided by 16, and rounded.
template <class T>
struct WideSobelGradients {
  using Derivative = std::int32_t;
  using Magnitude = std::int32_t;
  struct Cursor {};

  View<const T> image;
  int reach;
  std::uint32_t along_x[7][2];  ///< The window, in the middle of 7 rows of 7 weights.
  std::uint32_t along_y[7][2];

  /// `smooth` and `slope` have `2 * reach + 1` weights each.
  template <class Weights>
  static WideSobelGradients of(const View<const T>& image, int reach, const Weights& smooth,
                               const Weights& slope) {
    WideSobelGradients result{image, reach, {}, {}};
    for (int j = 0; j <= 2 * reach; ++j) {
      for (int i = 0; i <= 2 * reach; ++i) {
        const int place = i + 3 - reach;
        const auto byte = [&](double weight) {
          return byte_weights(static_cast<int>(weight), 0, 0) << (8 * (place % 4));
        };
        result.along_x[j + 3 - reach][place / 4] |= byte(smooth[j] * slope[i]);
        result.along_y[j + 3 - reach][place / 4] |= byte(slope[j] * smooth[i]);
      }
    }
    return result;
  }

  [[nodiscard]] PITCHMAT_HD Cursor start(int x, int y, int rows) const {
    prefetch_strip(image, x, y - reach, rows + (2 * reach));
    return {};
  }

  PITCHMAT_HD void next(Cursor& /*cursor*/, int x, int y, std::int32_t* dx,
                        std::int32_t* dy) const {
    PITCHMAT_UNROLL
    for (int i = 0; i < canny_strip; ++i) {
      dx[i] = 0;
      dy[i] = 0;
    }
    PITCHMAT_NO_UNROLL
    for (int j = 3 - reach; j <= 3 + reach; ++j) {
      const auto bytes = load_from_row<20>(nearest_row(image, y + j - 3), x - 3, image.cols());
      PITCHMAT_UNROLL
      for (int k = 0; k < 2 * canny_strip; ++k) {
        const int i = k / 2;
        const int word = (i / 4) + (k % 2);
        const std::uint32_t four = backend::funnel_shift(
            bytes.bits[word] ^ byte_signs, bytes.bits[word + 1] ^ byte_signs, 8 * (i % 4));
        dx[i] = backend::dot_of_bytes<std::int8_t>(four, along_x[j][k % 2], dx[i]);
        dy[i] = backend::dot_of_bytes<std::int8_t>(four, along_y[j][k % 2], dy[i]);
      }
    }
    if (reach == 3) {
      const auto sixteenth = [](std::int32_t sum) { return (sum + 7 + ((sum >> 4) & 1)) >> 4; };
      PITCHMAT_UNROLL
      for (int i = 0; i < canny_strip; ++i) {
        dx[i] = sixteenth(dx[i]);
        dy[i] = sixteenth(dy[i]);
      }
    }
  }
};

/// Derivatives that the caller has, as s16 or s32.
template <class T>
struct StoredGradients {
  using Derivative = std::int32_t;
  using Magnitude = std::conditional_t<sizeof(T) == 2, std::uint32_t, std::uint64_t>;
  struct Cursor {};

  View<const T> along_x;
  View<const T> along_y;

  [[nodiscard]] PITCHMAT_HD Cursor start(int x, int y, int rows) const {
    prefetch_strip(along_x, x, y, rows);
    prefetch_strip(along_y, x, y, rows);
    return {};
  }

  PITCHMAT_HD void next(Cursor& /*cursor*/, int x, int y, std::int32_t* dx,
                        std::int32_t* dy) const {
    load(along_x, x, y, dx);
    load(along_y, x, y, dy);
  }

 private:
  static PITCHMAT_HD void load(const View<const T>& image, int x, int y, std::int32_t* values) {
    const auto pack = load_from_row<canny_strip>(nearest_row(image, y), x, image.cols());
    PITCHMAT_UNROLL
    for (int i = 0; i < canny_strip; ++i) {
      values[i] = pack.get(i);
    }
  }
};

}  // namespace detail
PITCHMAT_END_NAMESPACE
