#include <algorithm>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "cases/cases.hpp"
#include "cases/define.hpp"
#include "harness/answer.hpp"
#include "pitchmat/ops/extrema.hpp"
#include "pitchmat/ops/sum.hpp"

namespace bench {
namespace {

using Numbers = std::vector<double>;
using Elements = std::vector<Repeated>;

/// Appends the case that times `function(source, answer, stream)`, which stores `count` numbers.
template <class T, class Function>
Case& define_reduction(Cases& cases, const std::string& operation, int count, Function function,
                       ReductionReference reference) {
  const auto bind = [=](const Images& images, const pm::Stream& stream) -> Call {
    const auto source = handle<pm::Mat<T>>(images.a, stream);
    const Image numbers{answer_buffer(number_in<double>, stream),
                        count * sizeof(double),
                        {count, 1},
                        {Depth::f64, 1}};
    const auto to = handle<pm::Mat<double>>(numbers, stream);
    return [function, source, to, &stream] { function(source, to, stream); };
  };
  Case& added = cases.emplace_back();
  added.operation = operation;
  added.operands.a = detail::operand_of<pm::Mat<T>>();
  added.name = operation + " " + added.operands.a.format.name();
  added.reduction = std::move(reference);
  added.contenders.emplace_back("pitchmat", Contender::Kind::pitchmat, bind);
  return added;
}

template <class T>
void reduce_cases_of(Cases& cases) {
  const auto sum = [](const auto& a, const auto& to, const pm::Stream& stream) {
    pm::sum(a, to, stream);
  };
  define_reduction<T>(cases, "sum", 1, sum, [](const Elements& elements) {
    double total = 0;
    for (const auto [value, times] : elements) {
      total += value * static_cast<double>(times);
    }
    return Numbers{total};
  }).rounds = std::is_floating_point_v<T>;

  const auto min_max = [](const auto& a, const auto& to, const pm::Stream& stream) {
    pm::min_max(a, to, stream);
  };
  define_reduction<T>(cases, "min_max", 2, min_max, [](const Elements& elements) {
    const auto less = [](Repeated a, Repeated b) { return a.value < b.value; };
    const auto [low, high] = std::minmax_element(elements.begin(), elements.end(), less);
    return Numbers{low->value, high->value};
  });
}

}  // namespace

void reduce_cases(Cases& cases) {
  reduce_cases_of<std::uint8_t>(cases);
  reduce_cases_of<std::uint16_t>(cases);
  reduce_cases_of<float>(cases);
}

}  // namespace bench
