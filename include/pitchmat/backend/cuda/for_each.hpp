#pragma once

#include <cuda_runtime.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/system/cuda/execution_policy.h>
#include <thrust/system_error.h>

#include <cstdint>

#include "pitchmat/backend/cuda/check.hpp"
#include "pitchmat/core/config.hpp"

PITCHMAT_BEGIN_NAMESPACE
namespace detail::backend {

template <class Function>
void for_each(const Function& function, std::int64_t count, cudaStream_t stream) {
  try {
    thrust::for_each_n(thrust::cuda::par_nosync.on(stream),
                       thrust::counting_iterator<std::int64_t>(0), count, function);
  } catch (const thrust::system_error& error) {
    check(static_cast<cudaError_t>(error.code().value()), "launch");
  }
}

}  // namespace detail::backend
PITCHMAT_END_NAMESPACE
