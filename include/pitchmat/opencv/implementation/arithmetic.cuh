#pragma once

#include <cstdint>
#include <utility>

#include <opencv2/core.hpp>

#include "pitchmat/core/config.hpp"
#include "pitchmat/opencv/arithmetic.hpp"
#include "pitchmat/opencv/bridge.hpp"
#include "pitchmat/opencv/implementation/shared/output_spec.hpp"
#include "pitchmat/ops/arithmetic.hpp"
#include "pitchmat/ops/dynamic/arithmetic.hpp"
#include "pitchmat/ops/dynamic/operands.hpp"

// NOLINTBEGIN(misc-definitions-in-headers): one file of a program compiles this.
PITCHMAT_BEGIN_NAMESPACE
namespace opencv {
namespace detail {

using dynamic::Arithmetic;

inline void with_number(const OutputSpec& output, Arithmetic kind, const GpuMat& image,
                        const cv::Scalar& scalar) {
  const auto store = [&](const auto& x, const auto& to) {
    dynamic::combine(x, numbers_of(scalar, image.channels()), to, kind, native(output.stream));
  };
  if (!output.try_mixed<float, std::uint8_t>(store, image)) {
    output.compute(CommonDepths{}, store, image);
  }
}

inline void signed_sum(const char* name, int sign, InputArray src1, InputArray src2,
                       OutputArray dst, InputArray mask, int dtype, Stream& stream) {
  guarded(name, [&] {
    const Operands in(name, src1, src2, stream, dtype < 0);
    const OutputSpec output = output_like(name, in.image, dst, stream, dtype, mask);
    const auto store = [&](const auto& a, const auto& b, const auto& to) {
      dynamic::add_or_subtract(a, b, to, sign, native(stream));
    };
    if (in.scalar_first && sign < 0) {
      with_number(output, Arithmetic::subtract_from, in.image, in.scalar);
    } else if (in.has_scalar) {
      with_number(output, Arithmetic::add, in.image, in.scalar * static_cast<double>(sign));
    } else if (!output.mask.empty() && has_kernel(MainDepths{}, output.depth()) &&
               in.image.type() == output.type && in.other.type() == output.type) {
      output.directly([&](const GpuMat& to) {
        with_kernel(MainDepths{}, name, output.depth(), [&](auto tag) {
          using T = typename decltype(tag)::type;
          store(typed<T>(in.image), typed<T>(in.other),
                dynamic::masked(typed<T>(to), mask_of(output.mask)));
        });
      });
    } else if (!output.try_mixed<std::int16_t, std::uint8_t, std::uint8_t>(store, in.image,
                                                                           in.other) &&
               !output.try_mixed<float, std::uint8_t, std::uint8_t>(store, in.image, in.other)) {
      using Kernels =
          Depths<std::uint8_t, std::uint16_t, std::int16_t, std::int32_t, float, double>;
      output.compute(Kernels{}, store, in.image, in.other);
    }
  });
}

inline void ordering(const char* name, Arithmetic kind, InputArray src1, InputArray src2,
                     OutputArray dst, Stream& stream) {
  guarded(name, [&] {
    const Operands in(name, src1, src2, stream);
    const OutputSpec output = output_like(name, in.image, dst, stream);
    if (in.has_scalar) {
      with_number(output, kind, in.image, in.scalar);
    } else {
      output.compute(
          CommonDepths{},
          [&](const auto&... matrices) {
            dynamic::absdiff_min_or_max(matrices..., kind, native(stream));
          },
          in.image, in.other);
    }
  });
}

inline void product(const OutputSpec& output, const GpuMat& first, const GpuMat& second,
                    double scale) {
  const auto store = [&](const auto& a, const auto& b, const auto& to) {
    pitchmat::multiply(a, b, to, scale, native(output.stream));
  };
  if (!output.try_mixed<float, std::uint8_t, std::uint8_t>(store, first, second)) {
    output.compute(CommonDepths{}, store, first, second);
  }
}

inline bool is_weighing(InputArray image, InputArray weights) {
  return !image.isScalar() && !weights.isScalar() && weights.type() == CV_32FC1 &&
         (image.type() == CV_8UC4 || image.type() == CV_16SC4);
}

inline void weigh(const char* name, bool divides, InputArray src1, InputArray src2, OutputArray dst,
                  double scale, int dtype, Stream& stream) {
  const GpuMat image = input(src1, stream);
  const GpuMat weights = input(src2, stream);
  const OutputSpec output = output_like(name, image, dst, stream, dtype);
  if (output.type != image.type()) {
    fail(cv::Error::StsUnsupportedFormat, name, "a weighted ", type_name(image.type()),
         " image cannot be stored as ", type_name(output.type));
  }
  if (image.size() != weights.size()) {
    fail(cv::Error::StsUnmatchedSizes, name, "the image is ", image.size(), " but its weights are ",
         weights.size());
  }
  output.directly([&](const GpuMat& to) {
    with_depth<std::uint8_t, std::int16_t>(name, image.depth(), [&](auto tag) {
      using T = typename decltype(tag)::type;
      dynamic::apply_weights(typed<T, 4>(image), typed<float>(weights), typed<T, 4>(to), scale,
                             divides, native(stream));
    });
  });
}

}  // namespace detail

void add(InputArray src1, InputArray src2, OutputArray dst, InputArray mask, int dtype,
         Stream& stream) {
  detail::signed_sum("add", 1, src1, src2, dst, mask, dtype, stream);
}

void subtract(InputArray src1, InputArray src2, OutputArray dst, InputArray mask, int dtype,
              Stream& stream) {
  detail::signed_sum("subtract", -1, src1, src2, dst, mask, dtype, stream);
}

void multiply(InputArray src1, InputArray src2, OutputArray dst, double scale, int dtype,
              Stream& stream) {
  using namespace detail;
  const char* name = "multiply";
  guarded(name, [&] {
    if (is_weighing(src1, src2)) {
      return weigh(name, false, src1, src2, dst, scale, dtype, stream);
    }
    const Operands in(name, src1, src2, stream, dtype < 0);
    const OutputSpec output = output_like(name, in.image, dst, stream, dtype);
    if (in.has_scalar) {
      with_number(output, Arithmetic::multiply, in.image, in.scalar * scale);
    } else {
      product(output, in.image, in.other, scale);
    }
  });
}

void divide(InputArray src1, InputArray src2, OutputArray dst, double scale, int dtype,
            Stream& stream) {
  using namespace detail;
  const char* name = "divide";
  guarded(name, [&] {
    if (is_weighing(src1, src2)) {
      return weigh(name, true, src1, src2, dst, scale, dtype, stream);
    }
    const Operands in(name, src1, src2, stream, dtype < 0);
    const OutputSpec output = output_like(name, in.image, dst, stream, dtype);
    const bool truncates = !in.has_scalar && scale == 1 && is_integer(output.depth()) &&
                           is_integer(in.image.depth()) && is_integer(in.other.depth());
    const auto ratio = [&](const auto& a, const auto& b, const auto& to) {
      dynamic::divide(a, b, to, scale, truncates, native(stream));
    };
    const auto with_scalar = [&](const auto& x, const auto& to) {
      dynamic::divide(x, numbers_of(in.scalar, in.image.channels()), to, scale, in.scalar_first,
                      native(stream));
    };
    if (!in.has_scalar) {
      output.compute(FewDepths{}, ratio, in.image, in.other);
    } else if (!output.try_mixed<float, std::uint8_t>(with_scalar, in.image)) {
      output.compute(FewDepths{}, with_scalar, in.image);
    }
  });
}

void absdiff(InputArray src1, InputArray src2, OutputArray dst, Stream& stream) {
  detail::ordering("absdiff", detail::Arithmetic::absdiff, src1, src2, dst, stream);
}

void(min)(InputArray src1, InputArray src2, OutputArray dst, Stream& stream) {
  detail::ordering("min", detail::Arithmetic::min, src1, src2, dst, stream);
}

void(max)(InputArray src1, InputArray src2, OutputArray dst, Stream& stream) {
  detail::ordering("max", detail::Arithmetic::max, src1, src2, dst, stream);
}

void abs(InputArray src, OutputArray dst, Stream& stream) {
  using namespace detail;
  guarded("abs", [&] {
    const GpuMat image = matrix("abs", src, stream);
    with_number(output_like("abs", image, dst, stream), Arithmetic::absdiff, image, cv::Scalar());
  });
}

void sqr(InputArray src, OutputArray dst, Stream& stream) {
  using namespace detail;
  guarded("sqr", [&] {
    const GpuMat image = matrix("sqr", src, stream);
    product(output_like("sqr", image, dst, stream), image, image, 1);
  });
}

void addWeighted(InputArray src1, double alpha, InputArray src2, double beta, double gamma,
                 OutputArray dst, int dtype, Stream& stream) {
  using namespace detail;
  const char* name = "addWeighted";
  guarded(name, [&] {
    GpuMat first = matrix(name, src1, stream);
    GpuMat second = matrix(name, src2, stream);
    check_alike(name, first, second, false);
    if (first.depth() > second.depth()) {
      first.swap(second);
      std::swap(alpha, beta);
    }
    const OutputSpec output = output_like(name, second, dst, stream, dtype);
    const auto store = [&](const auto& a, const auto& b, const auto& to) {
      add_weighted(a, b, to, alpha, beta, gamma, native(stream));
    };
    if (!output.try_mixed<float, std::uint8_t, float>(store, first, second)) {
      output.compute(CommonDepths{}, store, first, second);
    }
  });
}

void scaleAdd(InputArray src1, double alpha, InputArray src2, OutputArray dst, Stream& stream) {
  detail::guarded("scaleAdd", [&] {
    detail::Operation::note_stream(stream);
    addWeighted(src1, alpha, src2, 1, 0, dst, -1, stream);
  });
}

}  // namespace opencv
PITCHMAT_END_NAMESPACE
// NOLINTEND(misc-definitions-in-headers)
