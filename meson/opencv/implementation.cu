// The one file of kernels that a program of the OpenCV interface needs, shared here by the tests,
// the example and the benchmark.

#include "pitchmat/opencv/implementation.cuh"
