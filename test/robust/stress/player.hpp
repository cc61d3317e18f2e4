#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <random>
#include <vector>

#include "robust/stress/world.hpp"

/// A region of a picture.
struct Part {
  std::shared_ptr<Picture> picture;
  pm::Rect area;

  [[nodiscard]] pm::Mat<u8> mat() const { return picture->mat(area); }
  [[nodiscard]] Model model() const { return picture->model.cut(area); }
  void now_holds(const Model& model) const { picture->model.paste(area.origin(), model); }
};

/// One thread's pictures and random choices, and the ordering of its steps' pixels.
class Player {
 public:
  Player(World& shared, Verdict& findings, std::seed_seq& seeds)
      : world(&shared), verdict(&findings), random_(seeds) {}

  World* world;
  Verdict* verdict;
  std::array<std::shared_ptr<Picture>, 6> pictures;

  int below(std::size_t count) { return static_cast<int>(random_() % count); }
  bool one_in(int count) { return below(count) == 0; }

  template <class Array>
  auto& any(Array& array) {
    return array[below(std::size(array))];
  }

  /// Mostly small, so that the pool hands the same blocks round.
  pm::Size any_size() {
    const int most = one_in(50) ? 200 : 40;
    return {1 + below(most), 1 + below(most / 4)};
  }

  Model noise(pm::Size size) {
    const int start = below(256);
    return Model::of(size, [start](int y, int x) { return start + (y * 89) + (x * 37); });
  }

  /// Moves to another stream.
  void change_lane() { lane_ = one_in(16) ? any(default_lanes_) : any(world->lanes).get(); }

  [[nodiscard]] const pm::Stream& stream() const { return lane_->stream(); }

  /// A region to write, then `Sources` regions of its size to read, which may overlap it.
  template <std::size_t Sources>
  std::array<Part, Sources + 1> begin() {
    std::array<Part, Sources + 1> parts;
    pm::Size size{pm::detail::highest<int>, pm::detail::highest<int>};
    for (Part& part : parts) {
      part.picture = &part == parts.data() ? any(pictures) : any_source();
      size = {std::min(size.width, part.picture->mat.cols()),
              std::min(size.height, part.picture->mat.rows())};
    }
    size = {size.width - below((size.width + 1) / 2), size.height - below((size.height + 1) / 2)};
    for (Part& part : parts) {
      const pm::Size whole = part.picture->mat.size();
      part.area = {below(whole.width - size.width + 1), below(whole.height - size.height + 1),
                   size.width, size.height};
    }
    for (std::size_t i = 1; i <= Sources; ++i) {
      will_read(parts[i].picture);
    }
    will_write(parts[0].picture);
    return parts;
  }

  std::shared_ptr<Picture> any_source() {
    const std::shared_ptr<Picture> common = one_in(4) ? any(world->published).get() : nullptr;
    return common ? common : any(pictures);
  }

  void will_read(const std::shared_ptr<Picture>& picture) {
    if (picture->written) {
      wait_for(*picture->written);
    }
    read_.push_back(picture);
  }

  void will_write(const std::shared_ptr<Picture>& picture) {
    will_read(picture);
    for (const Mark& mark : picture->reads) {
      wait_for(mark);
    }
    written_ = picture;
  }

  /// Marks the end of the work on the pictures named since the last time, and lets go of them.
  void end() {
    if (read_.empty()) {
      return;
    }
    const Mark mark{stream().record(), lane_->number()};
    for (const std::shared_ptr<Picture>& picture : read_) {
      if (!picture->frozen) {
        picture->reads.push_back(mark);
      }
    }
    if (written_) {
      written_->written = mark;
      written_->reads.clear();
    }
    read_.clear();
    written_ = nullptr;
  }

 private:
  void wait_for(const Mark& mark) const {
    if (mark.lane != lane_->number()) {
      stream().wait(mark.event);
    }
  }

  std::mt19937_64 random_;
  std::array<std::shared_ptr<Lane>, 3> default_lanes_{
      std::make_shared<Lane>(pm::Stream::per_thread()),
      std::make_shared<Lane>(pm::Stream::default_stream()),
      std::make_shared<Lane>(pm::Stream::synchronous())};
  std::shared_ptr<Lane> lane_;
  std::vector<std::shared_ptr<Picture>> read_;
  std::shared_ptr<Picture> written_;
};
