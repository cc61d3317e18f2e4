#include "cross_check/cross_check.hpp"

TEMPLATE_TEST_CASE("fill, copy, convert and add agree with OpenCV", "[opencv]", u8, s16, f32) {
  using T = TestType;
  cross_check<T, T, 3, true>(OPERATION(pm::fill({1.5, -2, 300}, to, stream)),
                             OPENCV(cpu.to.setTo(cv::Scalar(1.5, -2, 300), cpu.mask)));
  cross_check<T, T, 3, true>(OPERATION(pm::copy(a, to, stream)),
                             OPENCV(cpu.a.copyTo(cpu.to, cpu.mask)));
  cross_check<T, s8, 2>(OPERATION(pm::convert(a, to, stream)),
                        OPENCV(cpu.a.convertTo(cpu.to, CV_8S)));
  cross_check<T, u16, 1>(OPERATION(pm::convert(a, to, 700.3, 9, stream)),
                         OPENCV(cpu.a.convertTo(cpu.to, CV_16U, 700.3, 9)), scaled<u16>());
  cross_check<T, T, 4, true>(OPERATION(pm::add(a, b, to, stream)),
                             OPENCV(cv::add(cpu.a, cpu.b, cpu.to, cpu.mask)));
}

TEMPLATE_TEST_CASE("the accumulations agree with OpenCV", "[opencv]", f32, f64) {
  using T = TestType;
  cross_check<u8, T, 3, true>(OPERATION(pm::accumulate(a, to, stream)),
                              OPENCV(cv::accumulate(cpu.a, cpu.to, cpu.mask)));
  cross_check<u16, T, 1>(OPERATION(pm::accumulate_square(a, to, stream)),
                         OPENCV(cv::accumulateSquare(cpu.a, cpu.to)));
  cross_check<f32, T, 1>(OPERATION(pm::accumulate_product(a, b, to, stream)),
                         OPENCV(cv::accumulateProduct(cpu.a, cpu.b, cpu.to)));
  cross_check<u8, T, 3>(OPERATION(pm::accumulate_weighted(a, to, 2.0, stream)),
                        OPENCV(cv::accumulateWeighted(cpu.a, cpu.to, 2.0)), scaled<T>());
}

TEMPLATE_TEST_CASE("arithmetic agrees with OpenCV", "[opencv]", u8, f32) {
  using T = TestType;
  cross_check<T, T, 1>(OPERATION(pm::subtract(a, b, to, stream)),
                       OPENCV(cv::subtract(cpu.a, cpu.b, cpu.to)));
  cross_check<T, T, 1>(OPERATION(pm::multiply(a, b, to, 0.03, stream)),
                       OPENCV(cv::multiply(cpu.a, cpu.b, cpu.to, 0.03)), scaled<T>());
  cross_check<T, T, 1>(OPERATION(pm::divide(a, b, to, stream)),
                       OPENCV(cv::divide(cpu.a, cpu.b, cpu.to)));
  cross_check<T, T, 1>(OPERATION(pm::absdiff(a, b, to, stream)),
                       OPENCV(cv::absdiff(cpu.a, cpu.b, cpu.to)));
  cross_check<T, T, 1>(OPERATION(pm::abs(a, to, stream)), OPENCV(cpu.to = cv::abs(cpu.a)));
  cross_check<T, T, 1>(OPERATION(pm::square(a, to, stream)), OPENCV(cv::pow(cpu.a, 2, cpu.to)));
  cross_check<T, T, 1>(OPERATION(pm::min(a, b, to, stream)), OPENCV(cv::min(cpu.a, cpu.b, cpu.to)));
  cross_check<T, T, 1>(OPERATION(pm::max(a, b, to, stream)), OPENCV(cv::max(cpu.a, cpu.b, cpu.to)));
  cross_check<T, T, 1>(OPERATION(pm::add_weighted(a, b, to, 1.7, -0.4, 3, stream)),
                       OPENCV(cv::addWeighted(cpu.a, 1.7, cpu.b, -0.4, 3, cpu.to)), scaled<T>());
}

TEST_CASE("the transcendentals agree with OpenCV", "[opencv]") {
  const Tolerance close{1e-5, 1e-6};
  cross_check<f64, f64, 1>(OPERATION(pm::exp(a, to, stream)), OPENCV(cv::exp(cpu.a, cpu.to)),
                           close);
  cross_check<f32, f32, 1>(OPERATION(pm::log(a + 101, to, stream)),
                           OPENCV(cv::log(cpu.a + 101, cpu.to)), close);
  cross_check<f32, f32, 1>(OPERATION(pm::sqrt(a, to, stream)), OPENCV(cv::sqrt(cpu.a, cpu.to)),
                           close);
  cross_check<f32, f32, 1>(OPERATION(pm::pow(a, 3, to, stream)), OPENCV(cv::pow(cpu.a, 3, cpu.to)),
                           close);
  cross_check<f32, f32, 1>(OPERATION(pm::magnitude(a, b, to, stream)),
                           OPENCV(cv::magnitude(cpu.a, cpu.b, cpu.to)), close);
  // OpenCV's angles are good to 0.3 degrees.
  cross_check<f32, f32, 1>(OPERATION(pm::phase(a, b, to, pm::Angle::degrees, stream)),
                           OPENCV(cv::phase(cpu.a, cpu.b, cpu.to, true)), {0, 0.3});
  cv::Mat other;
  cross_check<f32, f32, 1>(OPERATION(pm::evaluate(pm::polar_x(a, b), to, stream)),
                           OPENCV(cv::polarToCart(cpu.a, cpu.b, cpu.to, other)), {0, 1e-3});
  cross_check<f32, f32, 1>(OPERATION(pm::evaluate(pm::polar_y(a, b), to, stream)),
                           OPENCV(cv::polarToCart(cpu.a, cpu.b, other, cpu.to)), {0, 1e-3});
}

TEMPLATE_TEST_CASE("comparisons and thresholds agree with OpenCV", "[opencv]", u8, f32) {
  using T = TestType;
  using pm::Comparison;
  // In the order of OpenCV's codes.
  const Comparison comparisons[] = {Comparison::equal,         Comparison::greater,
                                    Comparison::greater_equal, Comparison::less,
                                    Comparison::less_equal,    Comparison::not_equal};
  for (int code = 0; code < 6; ++code) {
    cross_check<T, u8, 1>(OPERATION(pm::compare(a, 10.6, to, comparisons[code], stream)),
                          OPENCV(cv::compare(cpu.a, 10.6, cpu.to, code)));
  }
  for (int code = 0; code < 5; ++code) {
    cross_check<T, T, 3>(
        OPERATION(pm::threshold(a, 10.6, 77, to, static_cast<pm::Threshold>(code), stream)),
        OPENCV(cv::threshold(cpu.a, cpu.to, 10.6, 77, code)));
  }
  for (Trial& trial : trials()) {
    const Image<T, 3> a(trial, Content::ordinary);
    const Image<u8> to(trial);
    cv::Mat theirs;
    pm::in_range(a.mat, {5, -50, 0}, {90, 80, 70}, to.mat, trial.stream);
    cv::inRange(on_cpu(a), cv::Scalar(5, -50, 0), cv::Scalar(90, 80, 70), theirs);
    expect_same(to, theirs);
  }
}

TEST_CASE("bitwise operations and tables agree with OpenCV", "[opencv]") {
  cross_check<s16, s16, 1>(OPERATION(pm::bitwise_and(a, b, to, stream)),
                           OPENCV(cv::bitwise_and(cpu.a, cpu.b, cpu.to)));
  cross_check<s32, s32, 1>(OPERATION(pm::bitwise_or(a, b, to, stream)),
                           OPENCV(cv::bitwise_or(cpu.a, cpu.b, cpu.to)));
  cross_check<s8, s8, 1>(OPERATION(pm::bitwise_xor(a, b, to, stream)),
                         OPENCV(cv::bitwise_xor(cpu.a, cpu.b, cpu.to)));
  cross_check<u16, u16, 1>(OPERATION(pm::bitwise_not(a, to, stream)),
                           OPENCV(cv::bitwise_not(cpu.a, cpu.to)));
  need_device();
  Trial once{{256, 1}};
  const Image<f32, 3> table(once, Content::ordinary);
  cross_check<s8, f32, 3>(OPERATION(pm::look_up(a, table.mat, to, stream)),
                          OPENCV(cv::LUT(cpu.a, on_cpu(table), cpu.to)));
}
