#include <limits>

#include "pitchmat/ops/arithmetic.hpp"
#include "pitchmat/ops/extrema.hpp"
#include "pitchmat/ops/fill.hpp"
#include "reduce/reference.hpp"

namespace {

constexpr pm::Point no_place{-1, -1};

pm::MinMaxLocations<double> search(const Board& image, const Board* mask, pm::Size size, int c) {
  pm::MinMaxLocations<double> best{0, 0, no_place, no_place};
  each_value(image, mask, all_of(size), c, [&](double value, pm::Point at) {
    if (!std::isnan(value) && (best.min_at == no_place || value < best.min)) {
      best.min = value;
      best.min_at = at;
    }
    if (!std::isnan(value) && (best.max_at == no_place || value > best.max)) {
      best.max = value;
      best.max_at = at;
    }
  });
  return best;
}

template <class T, int C, bool Locates, bool Masked = false>
void check_extremes() {
  for (const Content content : {Content::anything, Content::ordinary}) {
    for (Trial& trial : reduction_trials()) {
      const Image<T, C> a(trial, content);
      const Image<u8> mask(trial, Content::mask);
      const auto source = source_of<Masked>(a.mat, mask.mat);
      const Image<f64, C> values(trial, {2, 1});
      const Image<s32, 2> places(trial, {2 * C, 1});
      const auto found = [&] {
        if constexpr (Locates) {
          RUN(trial, pm::min_max_locations(source, values.mat, places.mat, stream));
          return returned(trial, REDUCTION(min_max_locations, source));
        } else {
          RUN(trial, pm::min_max(source, values.mat, stream));
          return returned(trial, REDUCTION(min_max, source));
        }
      }();
      const Values kept = values.values();
      const Values kept_at = places.values();
      for (int c = 0; c < C; ++c) {
        CAPTURE(trial.size.width, trial.size.height, c);
        const auto expected = search(a, Masked ? &mask : nullptr, trial.size, c);
        REQUIRE(pm::saturate_cast<double>(channel(found.min, c)) == expected.min);
        REQUIRE(pm::saturate_cast<double>(channel(found.max, c)) == expected.max);
        REQUIRE((kept[c] == expected.min && kept[C + c] == expected.max));
        if constexpr (Locates) {
          const double* min_at = kept_at.data() + c + c;
          const double* max_at = min_at + C + C;
          REQUIRE((min_at[0] == expected.min_at.x && min_at[1] == expected.min_at.y));
          REQUIRE((max_at[0] == expected.max_at.x && max_at[1] == expected.max_at.y));
          REQUIRE(channel(found.min_at, c) == expected.min_at);
          REQUIRE(channel(found.max_at, c) == expected.max_at);
        }
      }
    }
  }
}

}  // namespace

TEST_CASE("min_max finds each channel's extremes") {
  need_device();
  check_extremes<u8, 1, false>();
  check_extremes<s8, 3, false, true>();
  check_extremes<u16, 2, false>();
  check_extremes<bf16, 1, false>();
  check_extremes<f32, 1, false>();
}

TEST_CASE("min_max_locations finds the first of each extreme in row order") {
  need_device();
  check_extremes<u8, 1, true>();
  check_extremes<u8, 1, true, true>();
  check_extremes<s16, 3, true>();
  check_extremes<s32, 1, true>();
  check_extremes<f16, 2, true, true>();
  check_extremes<f32, 1, true>();
  check_extremes<f64, 4, true>();
}

TEST_CASE("a lone extreme is found wherever in a word it lies") {
  need_device();
  for (int x = 0; x < 70; ++x) {
    const pm::Mat<u8> a(pm::Size{70, 1}, 128);
    pm::fill(127, a.col(x));
    pm::fill(129, a.col(69 - x));
    const auto found = pm::min_max_locations(a);
    REQUIRE((found.min == 127 && found.min_at == pm::Point{x, 0}));
    REQUIRE((found.max == 129 && found.max_at == pm::Point{69 - x, 0}));
  }
}

TEST_CASE("of equal extremes the first wins, even at the limit of the type", "[sanitize]") {
  need_device();
  const auto found = pm::min_max_locations(Image<u8>{3, 1, 9, 1, 9}.mat);
  CHECK(found.min_at == pm::Point{1, 0});
  CHECK(found.max_at == pm::Point{2, 0});

  constexpr s32 highest = std::numeric_limits<s32>::max();
  const auto flat = pm::min_max_locations(pm::Mat<s32>(pm::Size{300, 40}, highest));
  CHECK((flat.min == highest && flat.max == highest));
  CHECK((flat.min_at == pm::Point{0, 0} && flat.max_at == pm::Point{0, 0}));
}

TEST_CASE("NaN is passed over, and infinity is not") {
  need_device();
  const auto found = pm::min_max_locations(Image<f32>{std::nan(""), infinite, std::nan("")}.mat);
  CHECK((found.min == infinite && found.max == infinite));
  CHECK((found.min_at == pm::Point{1, 0} && found.max_at == pm::Point{1, 0}));
}

TEST_CASE("with no values the extremes are 0 and have no location") {
  need_device();
  const auto is_nothing = [](const auto& found) {
    return found.min == 0 && found.max == 0 && found.min_at == no_place && found.max_at == no_place;
  };
  const pm::Mat<u8> a(pm::Size{100, 3}, 7);
  CHECK(is_nothing(pm::min_max_locations(pm::where(a, pm::Mat<u8>(a.size(), 0)))));
  CHECK(is_nothing(pm::min_max_locations(pm::Mat<u8>())));
  CHECK(is_nothing(pm::min_max_locations(pm::Mat<f32>(a.size(), std::nan("")))));
}

TEST_CASE("the extremes of an expression are not saturated") {
  need_device();
  const auto found = pm::min_max(Image<u8>{0, 255}.mat - Image<u8>{255, 1}.mat);
  CHECK((found.min == -255 && found.max == 254));
}

TEST_CASE("extremes and locations are stored with the minima first", "[sanitize]") {
  need_device();
  const Image<s16, 3> a{5, -2, 0, 1, 8, 0, 9, 3, 0};
  pm::Mat<f64, 3> values;
  pm::Mat<s32, 2> locations;
  pm::min_max_locations(a.mat, values, locations, pm::Stream());
  CHECK(values_of(values) == Values{1, -2, 0, 9, 8, 0});
  CHECK(values_of(locations) == Values{1, 0, 0, 0, 0, 0, 2, 0, 1, 0, 0, 0});

  pm::Mat<f64, 2> both;
  pm::min_max(Image<u16, 2>{5, 60000, 7, 2}.mat, both);
  CHECK(values_of(both) == Values{5, 2, 7, 60000});
}
