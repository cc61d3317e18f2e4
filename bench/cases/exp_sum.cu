#include <cmath>
#include <cstdint>

#include "cases/cases.hpp"
#include "cases/define.hpp"
#include "pitchmat/ops/convert.hpp"
#include "pitchmat/ops/math.hpp"

// exp(a / 255) + exp(b / 255): as one expression, and as the five calls that it replaces.

namespace bench {
namespace {

using Bytes = pm::Mat<std::uint8_t>;
using Floats = pm::Mat<float>;

void fused(const Bytes& a, const Bytes& b, const Floats& out, const pm::Stream& stream) {
  pm::evaluate(pm::exp(a * (1 / 255.F)) + pm::exp(b * (1 / 255.F)), out, stream);
}

void fused_with_divisions(const Bytes& a, const Bytes& b, const Floats& out,
                          const pm::Stream& stream) {
  pm::evaluate(pm::exp(a / 255) + pm::exp(b / 255), out, stream);
}

double reference(const Sample& sample) {
  return std::exp(sample.a / 255) + std::exp(sample.b / 255);
}

/// Each call takes its two temporaries and drops them.
template <bool Pooled>
void five_calls(const Bytes& a, const Bytes& b, const Floats& out, const pm::Stream& stream) {
  static const pm::BufferPool pool;
  pool.set_enabled(Pooled);
  const Floats left(a.size(), pool, stream);
  const Floats right(b.size(), pool, stream);
  pm::convert(a, left, 1 / 255.0, stream);
  pm::exp(left, left, stream);
  pm::convert(b, right, 1 / 255.0, stream);
  pm::exp(right, right, stream);
  pm::add(left, right, out, stream);
}

}  // namespace

void exp_sum_cases(Cases& cases) {
  Case& added = define<Bytes, Bytes, Floats>(cases, "exp_sum", fused, reference);
  added.rounds = true;
  added.contenders.push_back({"pitchmat-pooled", Contender::Kind::pitchmat,
                              binder<Bytes, Bytes, Floats>(five_calls<true>)});
  added.contenders.push_back({"pitchmat-nopool", Contender::Kind::pitchmat,
                              binder<Bytes, Bytes, Floats>(five_calls<false>)});
  define<Bytes, Bytes, Floats>(cases, "exp_sum_divide", fused_with_divisions, reference).rounds =
      true;
}

}  // namespace bench
