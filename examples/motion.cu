// Separates what moves in a video from what stays still, with a running average as the background.
// Uploads, kernels and downloads each have a stream, so three frames are worked on at once while
// the host reads a fourth.

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <limits>
#include <optional>
#include <string>

#include <pitchmat/pitchmat.hpp>

#include "support/arguments.hpp"
#include "support/frames.hpp"
#include "support/output_file.hpp"
#include "support/png.hpp"
#include "support/program.hpp"
#include "support/progress.hpp"
#include "support/video.hpp"

namespace pm = pitchmat;

namespace {

constexpr const char* usage = R"(Usage: motion [OPTIONS] [INPUT]

Learns the still background of a video, and shows what moves in front of it.
INPUT is a file of raw frames, or - for standard input. Without it, a scene is generated.

  --size WxH             the size of a frame; needed with INPUT (the scene: 640x360)
  --format NAME          bgr24 (default), rgb24 or gray
  --weight W             each frame's share of the background, 0 to 1 (default 0.02)
  --frames N             stop after N frames (default: all of INPUT; the scene: 300)
  --background FILE      the background, as PNG (default background.png)
  --motion FILE          the last frame's difference from it, as PNG (default motion.png)
  --raw-background FILE  also the background as raw 32-bit floats, laid out like a frame
  --raw-motion FILE      also every frame's difference, as raw frames

Example:
  ffmpeg -i video.mp4 -f rawvideo -pix_fmt bgr24 - | motion --size 1920x1080 -
)";

/// The background model, and the ring of buffers that frames pass through.
template <int C>
class Pipeline {
 public:
  Pipeline(pm::Size size, double weight) : weight_(weight), background_(size) {
    for (Slot& slot : ring_) {
      slot.frame_on_host = pm::PinnedMat<std::uint8_t, C>(size);
      slot.motion_on_host = pm::PinnedMat<std::uint8_t, C>(size);
      slot.frame = pm::Mat<std::uint8_t, C>(size);
      slot.motion = pm::Mat<std::uint8_t, C>(size);
    }
  }

  /// Takes frames from `read(pixels)` until it returns false, and gives each one's motion picture
  /// to `deliver(pixels)`, in order.
  template <class Read, class Deliver>
  void run(Read read, Deliver deliver) {
    std::int64_t delivered = 0;
    const auto deliver_oldest = [&] {
      const Slot& slot = slot_of(delivered++);
      slot.downloaded.synchronize();  // The last step, so the whole slot is free again.
      deliver(slot.motion_on_host.data());
    };
    while (read(slot_of(submitted_).frame_on_host.data())) {
      submit(slot_of(submitted_));
      if (++submitted_ - delivered == slots) {
        deliver_oldest();
      }
    }
    while (delivered < submitted_) {
      deliver_oldest();
    }
  }

  /// The last frame's motion picture, once `run` has returned.
  [[nodiscard]] pm::PinnedMat<std::uint8_t, C> last_motion() const {
    return slot_of(submitted_ - 1).motion_on_host;
  }

  /// Downloads the background, rounded to `T`.
  template <class T>
  [[nodiscard]] pm::PinnedMat<T, C> background() const {
    pm::Mat<T, C> rounded;
    pm::PinnedMat<T, C> result;
    pm::convert(background_, rounded, compute_);
    pm::download(rounded, result, compute_);
    compute_.synchronize();
    return result;
  }

 private:
  static constexpr int slots = 4;

  /// Everything that one frame in flight needs.
  struct Slot {
    pm::PinnedMat<std::uint8_t, C> frame_on_host, motion_on_host;
    pm::Mat<std::uint8_t, C> frame, motion;
    pm::Event uploaded, computed, downloaded;
  };

  [[nodiscard]] const Slot& slot_of(std::int64_t frame) const {
    return ring_[static_cast<std::size_t>(frame % slots)];
  }

  /// Queues all the work on one frame, and waits for none of it.
  void submit(const Slot& slot) {
    pm::upload(slot.frame_on_host, slot.frame, upload_);
    upload_.record(slot.uploaded);

    compute_.wait(slot.uploaded);
    if (submitted_ == 0) {
      pm::convert(slot.frame, background_, compute_);
    }
    pm::evaluate(pm::absdiff(slot.frame, background_), slot.motion, compute_);
    pm::accumulate_weighted(slot.frame, background_, weight_, compute_);
    compute_.record(slot.computed);

    download_.wait(slot.computed);
    pm::download(slot.motion, slot.motion_on_host, download_);
    download_.record(slot.downloaded);
  }

  double weight_;
  pm::Stream upload_, compute_, download_;
  pm::Mat<float, C> background_;
  std::array<Slot, slots> ring_;
  std::int64_t submitted_ = 0;
};

struct Options {
  explicit Options(const example::Arguments& arguments)
      : shape{arguments.size("--size").value_or(pm::Size{640, 360}),
              example::PixelFormat::named(arguments.text("--format").value_or("bgr24"))},
        weight(arguments.number("--weight", 0.0, 1.0).value_or(0.02)),
        frames(arguments.number<std::int64_t>("--frames", 1, std::numeric_limits<int>::max())),
        background(arguments.text("--background").value_or("background.png")),
        motion(arguments.text("--motion").value_or("motion.png")),
        raw_background(arguments.text("--raw-background").value_or("")),
        raw_motion(arguments.text("--raw-motion").value_or("")) {
    if (arguments.operands().size() > 1) {
      throw example::UsageError("there can be only one input");
    }
    if (arguments.operands().empty()) {
      frames = frames.value_or(300);
    } else if (arguments.text("--size")) {
      input = arguments.operands().front();
    } else {
      throw example::UsageError("raw frames do not say how large they are: give --size WxH");
    }
    example::require_distinct({input, background, motion, raw_background, raw_motion});
  }

  example::FrameShape shape;
  double weight;
  std::optional<std::int64_t> frames;
  std::string input, background, motion, raw_background, raw_motion;  // Empty for none.
};

template <int C>
void find_motion(const Options& options) {
  const example::FrameShape shape = options.shape;
  example::Video video(options.input, shape, options.frames);
  example::OutputFile background(options.background);
  example::OutputFile motion(options.motion);
  example::OutputFile raw_background(options.raw_background);
  example::OutputFile raw_motion(options.raw_motion);

  const std::string device = example::require_device();
  std::fprintf(stderr, "Running on: %s\n", device.c_str());
  Pipeline<C> pipeline(shape.size, options.weight);

  example::Progress progress(video.count());
  pipeline.run([&](std::uint8_t* pixels) { return video.read(pixels); },
               [&](const std::uint8_t* pixels) {
                 raw_motion.write(pixels, shape.bytes());
                 progress.advance();
               });
  progress.finish();

  example::write_png(background, pipeline.template background<std::uint8_t>().data(), shape);
  example::write_png(motion, pipeline.last_motion().data(), shape);
  raw_background.write(pipeline.template background<float>().data(), shape.bytes() * sizeof(float));
  for (example::OutputFile* file : {&background, &motion, &raw_background, &raw_motion}) {
    file->commit();
  }
}

}  // namespace

int main(int argc, char** argv) {
  return example::run("motion", [&] {
    const example::Arguments arguments(
        argc, argv,
        {"--size", "--format", "--weight", "--frames", "--background", "--motion",
         "--raw-background", "--raw-motion"});
    if (arguments.wants_help()) {
      std::fputs(usage, stdout);
      return;
    }
    const Options options(arguments);
    if (options.shape.format.channels == 1) {
      find_motion<1>(options);
    } else {
      find_motion<3>(options);
    }
  });
}
