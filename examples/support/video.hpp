#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>

#include "frames.hpp"
#include "scene.hpp"

namespace example {

/// The frames that an example works on: raw input, or the generated scene if the path is empty.
class Video {
 public:
  /// Ends after `limit` frames, if the input has not ended before.
  Video(const std::string& path, FrameShape shape, std::optional<std::int64_t> limit)
      : count_(limit) {
    if (path.empty()) {
      scene_.emplace(shape);
    } else if (const auto length = reader_.emplace(path, shape).count()) {
      count_ = std::min(*length, limit.value_or(*length));
    }
  }

  /// The number of frames to expect, if it is known in advance.
  [[nodiscard]] std::optional<std::int64_t> count() const { return count_; }

  /// Fills a packed frame. Returns false at the end.
  bool read(std::uint8_t* pixels) {
    if (frames_read_ == count_) {
      return false;
    }
    ++frames_read_;
    if (scene_) {
      scene_->draw(pixels);
      return true;
    }
    return reader_ && reader_->read(pixels);
  }

 private:
  std::optional<Scene> scene_;
  std::optional<FrameReader> reader_;
  std::optional<std::int64_t> count_;
  std::int64_t frames_read_ = 0;
};

}  // namespace example
