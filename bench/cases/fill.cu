#include <array>
#include <utility>

#include "cases/cases.hpp"
#include "cases/define.hpp"
#include "pitchmat/ops/fill.hpp"

namespace bench {

void fill_cases(Cases& cases) {
  static constexpr std::array<double, 4> color{11, 72, 133, 194};
  const auto reference = [](const Sample& sample) { return color[sample.channel]; };
  each_format([&](auto like) {
    using M = decltype(like);
    pm::Scalar<M::channels> value;
    for (int channel = 0; channel < M::channels; ++channel) {
      value[channel] = color[channel];
    }
    const auto call = [value](auto&& out, const pm::Stream& stream) {
      pm::fill(value, std::forward<decltype(out)>(out), stream);
    };
    define<M>(cases, "set", call, reference).parameters = color;
    define_masked<M>(cases, "set", call, reference).parameters = color;
  });
}

}  // namespace bench
