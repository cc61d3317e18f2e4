#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include "peers/peers.hpp"

namespace bench {
namespace {

using Mats = PerOperand<cv::Mat>;

cv::Mat mat_of(const Image& image) {
  if (image.data == nullptr) {
    return {};
  }
  constexpr int depths[] = {CV_8U, CV_16U, CV_32F, CV_64F};
  const int type = CV_MAKETYPE(depths[static_cast<int>(image.format.depth)], image.format.channels);
  return {image.size.height, image.size.width, type, image.data, image.pitch};
}

/// Binds `function(mats)`. An operand that the case lacks is empty, which as a mask means none.
template <class Function>
Binder binder(Function function) {
  return [function](const Images& images, const pm::Stream& /*stream*/) -> Call {
    Mats mats{mat_of(images.a), mat_of(images.b), mat_of(images.mask), mat_of(images.out)};
    return [function, mats]() mutable { function(mats); };
  };
}

void exp_sum(Mats& m) {
  static cv::Mat left;
  static cv::Mat right;
  m.a.convertTo(left, CV_32F, 1 / 255.0);
  cv::exp(left, left);
  m.b.convertTo(right, CV_32F, 1 / 255.0);
  cv::exp(right, right);
  cv::add(left, right, m.out);
}

}  // namespace

Binder opencv_binder(const Case& what) {
  const std::string& operation = what.operation;
  const std::array<double, 4> p = what.parameters;
  if (operation == "set") {
    return binder([p](Mats& m) { m.out.setTo(cv::Scalar(p[0], p[1], p[2], p[3]), m.mask); });
  }
  if (operation == "copy") {
    return binder([](Mats& m) { m.a.copyTo(m.out, m.mask); });
  }
  if (operation == "convert") {
    return binder([](Mats& m) { m.a.convertTo(m.out, m.out.type()); });
  }
  if (operation == "convert_scaled") {
    return binder([p](Mats& m) { m.a.convertTo(m.out, m.out.type(), p[0], p[1]); });
  }
  if (operation == "add") {
    return binder([](Mats& m) { cv::add(m.a, m.b, m.out, m.mask); });
  }
  if (operation == "exp" && what.operands.a.format.depth >= Depth::f32) {
    return binder([](Mats& m) { cv::exp(m.a, m.out); });
  }
  if (operation == "accumulate") {
    return binder([](Mats& m) { cv::accumulate(m.a, m.out, m.mask); });
  }
  if (operation == "accumulate_square") {
    return binder([](Mats& m) { cv::accumulateSquare(m.a, m.out, m.mask); });
  }
  if (operation == "accumulate_product") {
    return binder([](Mats& m) { cv::accumulateProduct(m.a, m.b, m.out, m.mask); });
  }
  if (operation == "accumulate_weighted") {
    return binder([p](Mats& m) { cv::accumulateWeighted(m.a, m.out, p[0], m.mask); });
  }
  return operation == "exp_sum" ? binder(exp_sum) : nullptr;
}

}  // namespace bench
