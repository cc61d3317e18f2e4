// A first tour: an upload, a region, a running average and a fused formula, all on one stream.

#include <cmath>
#include <cstdint>
#include <cstdio>

#include <pitchmat/pitchmat.hpp>

#include "support/program.hpp"

namespace pm = pitchmat;

namespace {

/// The tour's frames are this pattern.
std::uint8_t pattern(int y, int x, int channel) {
  return static_cast<std::uint8_t>(x + (3 * y) + (80 * channel));
}

/// Stands in for a video decoder.
void decode_into(const pm::PinnedMat<std::uint8_t, 3>& frame) {
  for (int y = 0; y < frame.rows(); ++y) {
    for (int x = 0; x < frame.cols(); ++x) {
      frame(y, x) = {pattern(y, x, 0), pattern(y, x, 1), pattern(y, x, 2)};
    }
  }
}

/// Compares both results with the same arithmetic in a plain loop.
void check_results(const pm::Mat<float, 3>& background, const pm::Mat<float, 3>& sum) {
  pm::PinnedMat<float, 3> got_background, got_sum;
  pm::copy(background, got_background);  // Without a stream, a call has finished when it returns.
  pm::copy(sum, got_sum);
  example::check(got_sum.size() == pm::Size{1920, 1080}, "a sum of the frame's size");
  for (int y = 0; y < sum.rows(); ++y) {
    for (int x = 0; x < sum.cols(); ++x) {
      const bool filled = x >= 1 && x <= 640 && y >= 1 && y <= 480;
      for (int c = 0; c < 3; ++c) {
        const double a = pattern(y, x, c);
        const double b = filled ? c + 1 : a;
        example::check(std::abs(got_background(y, x, c) - ((0.95 * a) + (0.05 * b))) < 1e-4,
                       "the background to be 0.95 a + 0.05 b");
        example::check(std::abs(got_sum(y, x, c) - (std::exp(a / 255) + std::exp(b / 255))) < 1e-5,
                       "the sum to be exp(a / 255) + exp(b / 255)");
      }
    }
  }
}

void tour() {
  pm::Stream stream;
  pm::PinnedMat<std::uint8_t, 3> frame(pm::Size{1920, 1080});  // a decoder writes here
  pm::Mat<std::uint8_t, 3> a, b;                               // empty until written
  pm::Mat<float, 3> background, sum;
  decode_into(frame);

  pm::copy(frame, a, stream);  // upload; sources first, then destination, then stream
  pm::copy(a, b, stream);
  pm::fill({1, 2, 3}, b(pm::Rect{1, 1, 640, 480}), stream);  // a region is a view
  pm::convert(a, background, stream);
  pm::accumulate_weighted(b, background, 0.05, stream);  // or into pm::masked(background, mask)

  auto lift = [](auto image) { return pm::exp(image * (1 / 255.f)); };
  pm::evaluate(lift(a) + lift(b), sum, stream);  // one kernel, no temporary
  stream.enqueue([] { /* runs on the host when the work above is done */ });
  stream.synchronize();

  check_results(background, sum);
}

}  // namespace

int main() {
  return example::run("quickstart", [] {
    std::printf("Running on: %s\n", example::require_device().c_str());
    tour();
    std::puts("The background and the sum match a plain loop at every pixel.");
  });
}
