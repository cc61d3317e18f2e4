#include <cstdint>
#include <string>
#include <type_traits>

#include "cases/cases.hpp"
#include "cases/define.hpp"
#include "pitchmat/ops/convert.hpp"

namespace bench {
namespace {

constexpr double scale = 0.7;
constexpr double shift = 3;

/// "8U-32F", or with more channels "8UC3-32FC3".
std::string types_of(const Case& what) {
  const Format from = what.operands.a.format;
  const Format to = what.operands.out.format;
  return from.channels == 1 ? name_of(from.depth) + "-" + name_of(to.depth)
                            : from.name() + "-" + to.name();
}

template <class From, class To, int C>
void convert_pair(Cases& cases) {
  using A = pm::Mat<From, C>;
  using Out = pm::Mat<To, C>;
  constexpr bool same_depth = std::is_same_v<From, To>;
  if constexpr (!same_depth) {
    Case& plain = define<A, Out>(
        cases, "convert",
        [](const A& a, const Out& out, const pm::Stream& stream) { pm::convert(a, out, stream); },
        [](const Sample& sample) { return sample.a; });
    plain.name = "convert " + types_of(plain);
  }
  Case& scaled = define<A, Out>(
      cases, "convert_scaled",
      [](const A& a, const Out& out, const pm::Stream& stream) {
        pm::convert(a, out, scale, shift, stream);
      },
      [](const Sample& sample) { return (sample.a * scale) + shift; });
  // Within one depth a plain conversion is a copy, so the scaled one has the short name.
  scaled.name = (same_depth ? "convert " : "convert_scaled ") + types_of(scaled);
  scaled.parameters = {scale, shift};
  scaled.rounds = true;
}

}  // namespace

void convert_cases(Cases& cases) {
  each_depth([&](auto from) {
    using From = decltype(from);
    each_depth([&](auto to) { convert_pair<From, decltype(to), 1>(cases); });
  });
  convert_pair<std::uint8_t, float, 3>(cases);
  convert_pair<float, std::uint8_t, 3>(cases);
  convert_pair<std::uint8_t, float, 4>(cases);
  convert_pair<float, std::uint8_t, 4>(cases);
}

}  // namespace bench
