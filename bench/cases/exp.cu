#include <cmath>

#include "cases/cases.hpp"
#include "cases/define.hpp"
#include "pitchmat/ops/math.hpp"

namespace bench {

void exp_cases(Cases& cases) {
  const auto call = [](const auto& a, const auto& out, const pm::Stream& stream) {
    pm::exp(a, out, stream);
  };
  const auto reference = [](const Sample& sample) { return std::exp(sample.a); };
  each_format([&](auto like) {
    using M = decltype(like);
    Case& added = define<M, M>(cases, "exp", call, reference);
    added.operands.a.values = Values::small;
    added.rounds = true;
  });
}

}  // namespace bench
