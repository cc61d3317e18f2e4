#include "cross_check/cross_check.hpp"

namespace {

/// For an operation that may change the size and the channels.
template <class T, int From, int To, class Operation>
void cross_check_layout(Operation ours, const std::function<void(Cpu&)>& theirs,
                        Tolerance tolerance = {}) {
  for (Trial& trial : trials()) {
    const Image<T, From> a(trial, std::is_integral_v<T> ? Content::anything : Content::ordinary);
    Cpu cpu{on_cpu(a), {}, {}, {}};
    theirs(cpu);
    const Image<T, To> to(trial, {cpu.to.cols, cpu.to.rows});
    ours(a.mat, a.mat, to.mat, trial.stream);
    expect_same(to, cpu.to, tolerance);
  }
}

}  // namespace

TEMPLATE_TEST_CASE("colour conversions agree with OpenCV", "[opencv]", u8, u16, f32) {
  using T = TestType;
  using pm::Color;
  const Tolerance close = std::is_integral_v<T> ? Tolerance{} : scaled<T>();
  cross_check_layout<T, 3, 1>(OPERATION(pm::convert_color<Color::bgr, Color::gray>(a, to, stream)),
                              OPENCV(cv::cvtColor(cpu.a, cpu.to, cv::COLOR_BGR2GRAY)), close);
  cross_check_layout<T, 3, 4>(OPERATION(pm::convert_color<Color::bgr, Color::rgba>(a, to, stream)),
                              OPENCV(cv::cvtColor(cpu.a, cpu.to, cv::COLOR_BGR2RGBA)));
}

TEST_CASE("split and merge agree with OpenCV", "[opencv]") {
  std::vector<cv::Mat> planes;
  cross_check_layout<u8, 3, 1>(OPERATION(pm::to_planar(a, to, stream)),
                               OPENCV(cv::split(cpu.a, planes); cv::vconcat(planes, cpu.to)));
  cross_check_layout<u8, 1, 2>(OPERATION(pm::merge({a, b}, to, stream)),
                               OPENCV(cv::merge(std::vector{cpu.a, cpu.a}, cpu.to)));
}

TEST_CASE("flip, transpose and borders agree with OpenCV", "[opencv]") {
  const std::pair<pm::Flip, int> flips[] = {
      {pm::Flip::horizontal, 1}, {pm::Flip::vertical, 0}, {pm::Flip::both, -1}};
  for (const auto& flip : flips) {
    cross_check_layout<u16, 2, 2>(OPERATION(pm::flip(a, to, flip.first, stream)),
                                  OPENCV(cv::flip(cpu.a, cpu.to, flip.second)));
  }
  cross_check_layout<f32, 3, 3>(OPERATION(pm::transpose(a, to, stream)),
                                OPENCV(cv::transpose(cpu.a, cpu.to)));
  // In the order of OpenCV's codes.
  const pm::Border borders[] = {pm::Border::constant, pm::Border::replicate, pm::Border::reflect,
                                pm::Border::wrap, pm::Border::reflect_101};
  for (int code = 0; code < 5; ++code) {
    cross_check_layout<u16, 2, 2>(
        OPERATION(pm::pad(a, to, {7, 2, 9, 20}, borders[code], {3, 4}, stream)),
        OPENCV(cv::copyMakeBorder(cpu.a, cpu.to, 7, 2, 9, 20, code, {3, 4})));
  }
}

TEMPLATE_TEST_CASE("resize agrees with OpenCV", "[opencv]", u8, f32) {
  using T = TestType;
  // OpenCV keeps positions in float, which at column 600 is good to 3e-5 of a step of 200.
  const Tolerance close{0, std::is_integral_v<T> ? 1 : 0.01};
  for (const pm::Size size : {pm::Size{7, 3}, pm::Size{32, 1}, pm::Size{101, 9}}) {
    const cv::Size cpu_size(size.width, size.height);
    cross_check_layout<T, 3, 3>(
        OPERATION(pm::resize(a, to, size, pm::Interpolation::nearest, stream)),
        OPENCV(cv::resize(cpu.a, cpu.to, cpu_size, 0, 0, cv::INTER_NEAREST)));
    cross_check_layout<T, 3, 3>(
        OPERATION(pm::resize(a, to, size, pm::Interpolation::linear, stream)),
        OPENCV(cv::resize(cpu.a, cpu.to, cpu_size, 0, 0, cv::INTER_LINEAR)), close);
  }
}
