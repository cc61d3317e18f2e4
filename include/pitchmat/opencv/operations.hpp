#pragma once

// The free functions of cv::cuda.
