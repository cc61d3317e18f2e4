#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include "peers/matrix_over.hpp"
#include "peers/peers.hpp"

namespace bench {
namespace {

using Mats = PerOperand<cv::Mat>;

/// Binds `function(mats)`. An operand that the case lacks is empty, which as a mask means none.
template <class Function>
Binder binder(Function function) {
  return [function](const Images& images, const pm::Stream& /*stream*/) -> Call {
    return [function, mats = matrices_over<cv::Mat>(images)]() mutable { function(mats); };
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

Binder opencv_cpu_binder(const Case& what) {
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
