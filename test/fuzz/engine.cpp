// Real operations on views that lie anywhere in one small buffer, however they overlap, against
// loops that read everything first.

#include <algorithm>
#include <cstring>
#include <vector>

#include "fuzz/input.hpp"
#include "pitchmat/pitchmat.hpp"

namespace {

namespace pm = pitchmat;
using u8 = std::uint8_t;
using u16 = std::uint16_t;

/// The same bytes on the device, and twice on the host: as they were, and as they should become.
class Arena {
 public:
  explicit Arena(Input& input) : input_(&input), before_(bytes) {
    for (int i = 0; i < bytes; ++i) {
      before_[i] = static_cast<u8>(i % 7 < 2 ? 0 : (i * 131) + (i / 256));
    }
    expected_ = before_;
    pm::upload(pm::host_view(before_, {bytes, 1}), memory_);
  }

  /// Near the start, where it is likely to meet the others.
  template <class T, int C>
  pm::View<T, C> place(pm::Size size) {
    const int offset = input_->below(input_->flag() ? 2000 : 40);
    const int gap = input_->flag() ? input_->below(40) : 0;
    return {reinterpret_cast<T*>(memory_.data()) + offset, size,
            ((static_cast<std::size_t>(size.width) * C) + gap) * sizeof(T)};
  }

  template <class T, int C>
  [[nodiscard]] int read(const pm::View<T, C>& view, int y, int x, int c = 0) const {
    T value;
    std::memcpy(&value, &before_[index(&view(y, x, c))], sizeof(T));
    return value;
  }

  /// `formula(y, x, c)` is negative where nothing is written.
  template <class T, int C, class Formula>
  void expect(const pm::View<T, C>& to, Formula formula) {
    for (int y = 0; y < to.rows(); ++y) {
      for (int i = 0; i < to.cols() * C; ++i) {
        if (const int exact = formula(y, i / C, i % C); exact >= 0) {
          const auto value = static_cast<T>(std::min<int>(exact, std::numeric_limits<T>::max()));
          std::memcpy(&expected_[index(to.ptr(y) + i)], &value, sizeof(T));
        }
      }
    }
    std::vector<u8> found(bytes);
    pm::download(memory_, pm::host_view(found, {bytes, 1}));
    require(found == expected_, "the destination is right, and nothing else has changed");
  }

 private:
  static constexpr int bytes = 16384;

  [[nodiscard]] std::size_t index(const void* at) const {
    return static_cast<const u8*>(at) - memory_.data();
  }

  Input* input_;
  std::vector<u8> before_;
  std::vector<u8> expected_;
  pm::Mat<u8> memory_;
};

template <class From, class To, int C>
void try_operation(Input& input) {
  const bool tall = input.flag();
  const pm::Size size{1 + input.below(tall ? 20 : 300), 1 + input.below(tall ? 40 : 4)};
  const int width = size.width;
  Arena arena(input);
  const auto a = arena.place<From, C>(size);
  const auto mask = arena.place<u8, 1>(size);
  const auto to = arena.place<To, C>(size);
  switch (input.below(5)) {
    case 0:
      pm::add(a, mask, to);
      return arena.expect(
          to, [&](int y, int x, int c) { return arena.read(a, y, x, c) + arena.read(mask, y, x); });
    case 1:
      pm::convert(a, pm::masked(to, mask));
      return arena.expect(to, [&](int y, int x, int c) {
        return arena.read(mask, y, x) != 0 ? arena.read(a, y, x, c) : -1;
      });
    case 2:
      pm::flip(a, to, pm::Flip::horizontal);
      return arena.expect(to,
                          [&](int y, int x, int c) { return arena.read(a, y, width - 1 - x, c); });
    case 3: {
      const int left = input.below(width);
      pm::pad(a.col_range(left, width), to, {0, 0, left, 0}, pm::Border::replicate);
      return arena.expect(
          to, [&](int y, int x, int c) { return arena.read(a, y, std::max(x, left), c); });
    }
    default: {
      const pm::View<To, C> turned(to.data(), {size.height, width});
      pm::transpose(a, turned);
      return arena.expect(turned, [&](int y, int x, int c) { return arena.read(a, x, y, c); });
    }
  }
}

void fuzz(Input& input) {
  constexpr void (*choices[])(Input&) = {try_operation<u8, u8, 1>, try_operation<u8, u8, 3>,
                                         try_operation<u8, u16, 2>, try_operation<u16, u8, 3>};
  choices[input.below(4)](input);
}

}  // namespace

FUZZ(fuzz)
