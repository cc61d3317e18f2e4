#include <thrust/functional.h>
#include <thrust/transform.h>

#include <pitchmat/interop/cuda_types.hpp>
#include <pitchmat/interop/mdspan.hpp>
#include <pitchmat/interop/thrust.hpp>
#include <pitchmat/pitchmat.hpp>

#include "mixed.hpp"

using namespace pitchmat;

// Thrust's headers name `cuda::`, `detail::` and `transform` themselves, before and after this.
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>

double negate_and_sum(const Image& image, const Stream& stream) {
  add(image, 1, image, stream);  // The other .cu file has this kernel too.
  stream.synchronize();
  const auto middle = element_range(from_mdspan(to_mdspan(image.view().col_range(1, 3))));
  thrust::transform(middle.begin(), middle.end(), middle.begin(), thrust::negate<std::int32_t>());
  return static_cast<double>(sum(image));
}

#ifdef __CUDACC__
/// Never called. It gives each toolkit one kernel of each kind to compile.
void one_of_each(const Mat<std::uint8_t, 3>& frame, const Mat<std::uint8_t>& mask,
                 const Mat<float>& plane, Mat<Half>& tensor, Mat<double>& totals) {
  const Graph graph([&](const Stream& on) { copy(frame, masked(frame, mask), on); });
  evaluate_batch(
      1, [&](int) { return exp(resize(frame, {8, 8}) * 0.5); },
      [&](int) { return planar<3>(tensor); });
  fill_normal(plane, 0, 1, 7);
  integral(mask, totals);
  reduce_each_row(plane, totals, Reduction::sum);
  reduce_each_column(plane, totals, Reduction::max);
  mean_and_deviation(where(plane, mask), totals);
  static_cast<void>(min_max_locations(plane));
}
#endif
