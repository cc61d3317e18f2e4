#include "cases/cases.hpp"
#include "cases/define.hpp"
#include "pitchmat/ops/copy.hpp"

namespace bench {

void copy_cases(Cases& cases) {
  const auto call = [](const auto& a, auto&& out, const pm::Stream& stream) {
    pm::copy(a, std::forward<decltype(out)>(out), stream);
  };
  const auto reference = [](const Sample& sample) { return sample.a; };
  each_format([&](auto like) {
    using M = decltype(like);
    define<M, M>(cases, "copy", call, reference);
    define_masked<M, M>(cases, "copy", call, reference);
  });
}

}  // namespace bench
