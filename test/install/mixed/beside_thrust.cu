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
