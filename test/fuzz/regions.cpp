// Regions, grow and reshape against the same sums in 128 bits, and overlap against the bytes
// themselves. No pixel is touched, so a matrix may be of any size.

#include <algorithm>
#include <bitset>
#include <optional>

#include "fuzz/input.hpp"
#include "pitchmat/core/footprint.hpp"
#include "pitchmat/memory/operand.hpp"

namespace {

namespace pm = pitchmat;
using pm::detail::Footprint;
using Mat = pm::Mat<std::int16_t, 3>;
using Wide = __int128_t;

constexpr int pixel_bytes = 6;
constexpr std::uintptr_t base = 4096;

/// What `make()` returns. It has to throw `InvalidArgument` unless the request is valid.
template <class Make>
auto attempt(bool valid, Make make) -> std::optional<decltype(make())> {
  try {
    auto made = make();
    require(valid, "a bad request is refused");
    return made;
  } catch (const pm::InvalidArgument&) {
    require(!valid, "a good request is met");
    return std::nullopt;
  }
}

/// A region by its four sides, in a parent that starts at `origin`.
struct Place {
  Wide origin, pitch, width, height, left, top, right, bottom;

  void expect(const Mat& mat) const {
    const pm::Location found = mat.locate();
    require(mat.cols() == right - left && mat.rows() == bottom - top, "the size is right");
    require(found.parent.width == width && found.parent.height == height, "the parent is right");
    require(found.offset.x == left && found.offset.y == top, "the offset is right");
    require(mat.pitch() == pitch && reinterpret_cast<std::uintptr_t>(mat.data()) ==
                                        origin + (top * pitch) + (left * pixel_bytes),
            "the address is right");
  }
};

void cut(Mat& mat, Place& place, Input& input) {
  const auto near = [&](int limit) { return input.flag() ? input.any_int() : limit / 3; };
  pm::Rect area{near(mat.cols()), near(mat.rows()), near(mat.cols()), near(mat.rows())};
  const int form = input.below(3);
  Wide right = Wide{area.x} + area.width;
  Wide bottom = Wide{area.y} + area.height;
  if (form == 1) {
    area.x = 0, right = mat.cols(), bottom = area.height;
  } else if (form == 2) {
    area.y = 0, bottom = mat.rows(), right = area.width;
  }
  const bool inside = area.x >= 0 && area.y >= 0 && right >= area.x && bottom >= area.y &&
                      right <= mat.cols() && bottom <= mat.rows();
  const auto part = attempt(inside, [&] {
    return form == 0 ? mat(area)
                     : (form == 1 ? mat.row_range(area.y, area.height)
                                  : mat.col_range(area.x, area.width));
  });
  if (part) {
    mat = *part;
    place.right = place.left + right, place.bottom = place.top + bottom;
    place.left += area.x, place.top += area.y;
  }
}

void grow(Mat& mat, Place& place, Input& input) {
  const pm::Margins by{input.any_int(), input.any_int(), input.any_int(), input.any_int()};
  Place next = place;
  next.left = std::clamp<Wide>(place.left - by.left, 0, place.width);
  next.right = std::clamp<Wide>(place.right + by.right, 0, place.width);
  next.top = std::clamp<Wide>(place.top - by.top, 0, place.height);
  next.bottom = std::clamp<Wide>(place.bottom + by.bottom, 0, place.height);
  if (const auto grown = attempt(next.left <= next.right && next.top <= next.bottom,
                                 [&] { return mat.grow(by); })) {
    mat = *grown;
    place = next;
  }
}

/// By way of two channels, so that both divisions can fail.
void reshape(Mat& mat, Place& place, Input& input) {
  const int rows = input.flag() ? mat.rows() : input.any_int();
  const Wide elements = Wide{mat.size().area()} * 3;
  const bool same_rows = rows == mat.rows();
  const bool divides = same_rows || (mat.continuous() && rows > 0 && elements % rows == 0);
  const Wide per_row = same_rows || !divides ? Wide{mat.cols()} * 3 : elements / rows;
  const auto next = attempt(divides && per_row % 6 == 0 && per_row / 2 <= INT_MAX,
                            [&] { return mat.reshape<2>(rows).reshape<3>(); });
  if (next) {
    const Wide origin = reinterpret_cast<std::uintptr_t>(mat.data());
    place = {origin, same_rows ? place.pitch : per_row * 2, per_row / 3, rows, 0, 0, per_row / 3,
             rows};
    mat = *next;
  }
}

void walk_regions(Input& input) {
  const pm::Size size{input.any_int(), input.any_int()};
  const Wide row_bytes = Wide{size.width} * pixel_bytes;
  const auto pitch = static_cast<std::size_t>(input.flag() ? input.magnitude(61) : row_bytes);
  const bool valid = size.width >= 0 && size.height >= 0 && pitch % 2 == 0 && pitch >= row_bytes &&
                     Wide{pitch} * size.height <= PTRDIFF_MAX;
  auto mat = attempt(valid, [&] {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it is never followed.
    auto* data = reinterpret_cast<std::int16_t*>(base);
    return pm::detail::MatAccess::over(pm::View<std::int16_t, 3>(data, size, pitch), nullptr);
  });
  Place place{base, pitch, size.width, size.height, 0, 0, size.width, size.height};
  while (mat && !input.used_up()) {
    const Mat before = *mat;
    const Place was = place;
    const int kind = input.below(3);
    (kind == 0 ? cut : (kind == 1 ? grow : reshape))(*mat, place, input);
    place.expect(*mat);
    if (kind != 2) {
      const bool meet = std::max(was.left, place.left) < std::min(was.right, place.right) &&
                        std::max(was.top, place.top) < std::min(was.bottom, place.bottom);
      require(overlap(pm::detail::footprint_of(before.view()),
                      pm::detail::footprint_of(mat->view())) == meet,
              "regions of one parent overlap where their rectangles do");
    }
  }
}

void compare_footprints(Input& input) {
  Footprint prints[2];
  std::bitset<2048> bytes[2];
  for (int i = 0; i < 2; ++i) {
    const std::size_t row_bytes = input.below(32);
    prints[i] = {base + input.below(512), row_bytes + input.below(64), row_bytes,
                 input.below<std::size_t>(16)};
    for (std::size_t at = 0; at < prints[i].rows * row_bytes; ++at) {
      bytes[i].set(prints[i].address - base + (at / row_bytes * prints[i].pitch) +
                   (at % row_bytes));
    }
  }
  require(overlap(prints[0], prints[1]) == (bytes[0] & bytes[1]).any(),
          "footprints overlap where they share a byte");
  require(!(prints[0] == prints[1]) || bytes[0] == bytes[1], "equal footprints have equal bytes");
}

void fuzz(Input& input) {
  (input.flag() ? compare_footprints : walk_regions)(input);
}

}  // namespace

FUZZ(fuzz)
