#include <type_traits>

#include "cases/cases.hpp"
#include "cases/define.hpp"
#include "pitchmat/ops/accumulate.hpp"

namespace bench {
namespace {

constexpr double weight = 0.05;

template <class M>
void accumulations_of(Cases& cases) {
  using Real = std::conditional_t<std::is_same_v<typename M::Element, double>, double, float>;
  using Sum = pm::Mat<Real, M::channels>;
  const auto mark = [](Case& added) {
    added.accumulates = true;
    added.rounds = true;
    added.parameters = {weight};
  };
  mark(define<M, Sum>(
      cases, "accumulate",
      [](const M& a, const Sum& sum, const pm::Stream& stream) { pm::accumulate(a, sum, stream); },
      [](const Sample& sample) { return sample.out + sample.a; }));
  mark(define<M, Sum>(
      cases, "accumulate_square",
      [](const M& a, const Sum& sum, const pm::Stream& stream) {
        pm::accumulate_square(a, sum, stream);
      },
      [](const Sample& sample) { return sample.out + (sample.a * sample.a); }));
  mark(define<M, M, Sum>(
      cases, "accumulate_product",
      [](const M& a, const M& b, const Sum& sum, const pm::Stream& stream) {
        pm::accumulate_product(a, b, sum, stream);
      },
      [](const Sample& sample) { return sample.out + (sample.a * sample.b); }));

  const auto call = [](const M& a, auto&& average, const pm::Stream& stream) {
    pm::accumulate_weighted(a, std::forward<decltype(average)>(average), weight, stream);
  };
  const auto reference = [](const Sample& sample) {
    return (sample.out * (1 - weight)) + (sample.a * weight);
  };
  mark(define<M, Sum>(cases, "accumulate_weighted", call, reference));
  mark(define_masked<M, Sum>(cases, "accumulate_weighted", call, reference));
}

}  // namespace

void accumulate_cases(Cases& cases) {
  each_format([&](auto like) { accumulations_of<decltype(like)>(cases); });
}

}  // namespace bench
