#include "cases/cases.hpp"
#include "cases/define.hpp"
#include "pitchmat/ops/arithmetic.hpp"

namespace bench {

void add_cases(Cases& cases) {
  const auto call = [](const auto& a, const auto& b, auto&& out, const pm::Stream& stream) {
    pm::add(a, b, std::forward<decltype(out)>(out), stream);
  };
  const auto reference = [](const Sample& sample) { return sample.a + sample.b; };
  each_format([&](auto like) {
    using M = decltype(like);
    define<M, M, M>(cases, "add", call, reference);
    define_masked<M, M, M>(cases, "add", call, reference);
  });
}

}  // namespace bench
