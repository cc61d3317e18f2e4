#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include "pitchmat/analysis/bytes_or_floats.hpp"
#include "pitchmat/analysis/driver.hpp"
#include "pitchmat/analysis/mog2.hpp"
#include "pitchmat/backend/backend.hpp"
#include "pitchmat/core/config.hpp"
#include "pitchmat/core/error.hpp"
#include "pitchmat/core/geometry.hpp"
#include "pitchmat/memory/mat.hpp"
#include "pitchmat/runtime/call.hpp"
#include "pitchmat/runtime/stream.hpp"

PITCHMAT_BEGIN_NAMESPACE

/// As a learning rate: one over twice the number of frames so far, down to one over the history.
inline constexpr double automatic_rate = -1;

/// A model of a video's background: a mixture of Gaussians for each pixel, as in OpenCV's MOG2.
/// It is a handle, as a matrix is. Copies share the model, it may be dropped with work queued, and
/// calls on different streams have to be ordered by the caller.
class Mog2 {
 public:
  /// For frames of no pixels.
  Mog2() = default;

  /// A model that has seen no frame, in the stream's order. It takes `4 + 4 * mixtures * (2 +
  /// channels)` bytes a pixel. Throws `InvalidArgument` or `OutOfMemory`.
  Mog2(Size size, int channels, const Mog2Options& options = {},
       const Stream& stream = Stream::synchronous())
      : size_(size), channels_(channels), options_(options) {
    const char* name = "Mog2";
    detail::check_size(name, size);
    detail::check_countable(name, size);
    detail::check_mog2(name, options);
    if (channels < 1 || channels > max_channels) {
      detail::throw_invalid_argument(name, "there are ", channels,
                                     " channels, but a pixel has 1 to 4");
    }
    if (size.empty()) {
      return;
    }
    const detail::Call call(name, stream, detail::any_device);
    using Planes = detail::MixturePlanes;
    numbers_ = Mat<float>(Size{Planes::planes(channels, options.mixtures) * Planes::group,
                               static_cast<int>(detail::groups_of(size))},
                          stream);
    detail::note_use(detail::MatAccess::allocation(numbers_), call.timeline());
    detail::backend::zero(numbers_.data(), numbers_.pitch() * numbers_.rows(), call.stream());
    call.finish_or_share_wait();
  }

  [[nodiscard]] Size size() const { return numbers_.empty() ? Size{} : size_; }
  [[nodiscard]] int channels() const { return channels_; }
  [[nodiscard]] const Mog2Options& options() const { return options_; }

  /// For this handle's later calls. Throws `InvalidArgument` if the number of mixtures differs.
  void set_options(const Mog2Options& options) {
    detail::check_mog2("set_options", options);
    if (options.mixtures != options_.mixtures) {
      detail::throw_invalid_argument("set_options", "the model was made with ", options_.mixtures,
                                     " mixtures, not ", options.mixtures);
    }
    options_ = options;
  }

  /// Learns from a frame of u8 or f32, and stores its mask as u8: 0 for background, 255 for
  /// foreground, and `shadow_value` for shadows. Throws `InvalidArgument` unless the frame has the
  /// model's size and channels.
  template <class X, class D, detail::Require<detail::is_image<X> && detail::is_matrix<D>> = 0>
  void apply(const X& frame, D&& mask, const Stream& stream = Stream::synchronous()) const {
    apply(frame, std::forward<D>(mask), automatic_rate, stream);
  }

  /// The same with a learning rate. 0 leaves the model as it is, 1 or more starts again from this
  /// frame, and a negative one is automatic, as that of the first frame always is.
  template <class X, class D, detail::Require<detail::is_image<X> && detail::is_matrix<D>> = 0>
  void apply(const X& frame, D&& mask, double learning_rate,
             const Stream& stream = Stream::synchronous()) const {
    apply(frame, Mat<std::uint8_t>(), std::forward<D>(mask), learning_rate, stream);
  }

  /// The same, but where `known_foreground` is not zero the mask is 255 and nothing is learnt. An
  /// empty one selects no pixel.
  template <class X, class D, detail::Require<detail::is_image<X> && detail::is_matrix<D>> = 0>
  void apply(const X& frame, const Mat<std::uint8_t>& known_foreground, D&& mask,
             double learning_rate, const Stream& stream = Stream::synchronous()) const {
    const char* name = "apply";
    detail::check_finite(name, "the learning rate", learning_rate);
    detail::OperandInfo info = detail::operand_info(name, detail::node_of(frame));
    check_fits(name, "frame", info.size, X::channels);
    if (!known_foreground.empty()) {
      detail::validate_mask(info, detail::node_of(known_foreground), "frame");
    }
    detail::Output model(numbers_);
    detail::Output output = detail::matrix_output<std::uint8_t>(std::forward<D>(mask));
    detail::analyze(
        info, {{&model, numbers_.size()}, {&output, size()}}, stream,
        [&](detail::Binding& binding) {
          using detail::pixels_of;
          constexpr auto own_pixel = detail::Reads::earlier;
          detail::Mog2Step step = step_at(learning_rate);
          step.frame =
              rows_of(pixels_of<detail::BytesOrFloatsOf<X>>(frame, size_, binding, own_pixel));
          if (!known_foreground.empty()) {
            step.known_foreground =
                rows_of(pixels_of<std::uint8_t>(known_foreground, size_, binding, own_pixel));
          }
          step.mask = rows_of(detail::view_of<std::uint8_t>(output));
          detail::queue_mog2<X::channels>(step, binding.call());
        });
  }

  /// Stores the mean of the background's Gaussians, as u8 or f32 with the model's channels. It is
  /// black before the first frame.
  template <class D, detail::Require<detail::is_matrix<D>> = 0,
            class Kernel = detail::MeanOfBackground>
  void background(D&& to, const Stream& stream = Stream::synchronous()) const {
    const char* name = "background";
    using T = detail::BytesOrFloatsOf<detail::Bare<D>>;
    constexpr int channels = detail::Bare<D>::channels;
    check_fits(name, "destination", size(), channels);
    detail::Output output = detail::matrix_output<T, channels>(std::forward<D>(to));
    const auto model = detail::node_of(numbers_);
    detail::analyze(detail::operand_info(name, model), {{&output, size()}}, stream,
                    [&](detail::Binding& binding) {
                      binding.read(model.held);
                      const Kernel kernel{planes(), options_.background_ratio,
                                          rows_of(detail::view_of<T, channels>(output))};
                      detail::backend::launch<detail::MixturePlanes::group>(
                          kernel, detail::groups_of(size_), binding.call().device(),
                          binding.call().stream());
                    });
  }

 private:
  template <class T, int C>
  static detail::FrameRows rows_of(const View<T, C>& view) {
    using Element = std::remove_const_t<T>;
    return {reinterpret_cast<unsigned char*>(const_cast<Element*>(view.data())), view.pitch(),
            std::is_same_v<Element, float>};
  }

  void check_fits(const char* operation, const char* what, Size given, int channels) const {
    if (!detail::same_size(given, size()) || (!given.empty() && channels != channels_)) {
      detail::throw_invalid_argument(operation, "the ", what, " is ", given, " with ", channels,
                                     " channels, but the model is ", size(), " with ", channels_);
    }
  }

  [[nodiscard]] detail::MixturePlanes planes() const {
    return {numbers_.data(), size_, channels_, options_.mixtures};
  }

  [[nodiscard]] detail::Mog2Step step_at(double learning_rate) const {
    const double rate = learning_rate < 0 ? -1 : detail::least(learning_rate, 1.0);
    detail::Mog2Step step{planes(),
                          {},
                          {},
                          {},
                          options_,
                          rate == 1,
                          static_cast<float>(rate),
                          static_cast<float>(rate * options_.complexity_reduction)};
    // OpenCV takes the two bounds in either order.
    step.options.min_variance = detail::least(options_.min_variance, options_.max_variance);
    step.options.max_variance = detail::greatest(options_.min_variance, options_.max_variance);
    return step;
  }

  Mat<float> numbers_;
  Size size_;
  int channels_ = 1;
  Mog2Options options_;
};

PITCHMAT_END_NAMESPACE
