#pragma once

// What the threads of the stress program share, and the scalar model that they check against.

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "pitchmat/memory/buffer_pool.hpp"
#include "pitchmat/memory/mat.hpp"
#include "pitchmat/runtime/stream.hpp"

namespace pm = pitchmat;
using u8 = std::uint8_t;

/// A matrix on the host, in plain loops.
struct Model {
  pm::Size size;
  std::vector<u8> values;

  /// Of `formula(y, x)`.
  template <class Formula>
  static Model of(pm::Size size, const Formula& formula) {
    Model model{size, std::vector<u8>(static_cast<std::size_t>(size.area()))};
    u8* next = model.values.data();
    for (int y = 0; y < size.height; ++y) {
      for (int x = 0; x < size.width; ++x) {
        *next++ = static_cast<u8>(formula(y, x));
      }
    }
    return model;
  }

  [[nodiscard]] u8 operator()(int y, int x) const { return values[index(y, x)]; }

  [[nodiscard]] Model cut(pm::Rect area) const {
    return of(area.size(), [&](int y, int x) { return (*this)(area.y + y, area.x + x); });
  }

  void paste(pm::Point at, const Model& part) {
    for (int y = 0; y < part.size.height; ++y) {
      for (int x = 0; x < part.size.width; ++x) {
        values[index(at.y + y, at.x + x)] = part(y, x);
      }
    }
  }

 private:
  [[nodiscard]] std::size_t index(int y, int x) const {
    return (static_cast<std::size_t>(y) * size.width) + x;
  }
};

/// A stream with a number of its own. A borrowed one is destroyed the moment its wrapper is gone.
class Lane {
 public:
  explicit Lane(const pm::Stream& stream) : stream_(stream) {}

  /// A stream that the library only borrows.
  explicit Lane(pm::StreamFlags flags)
      : borrowed_(pm::detail::backend::create_stream(flags, 0)),
        stream_(pm::Stream::borrow(borrowed_)) {}

  Lane(const Lane&) = delete;
  Lane& operator=(const Lane&) = delete;

  ~Lane() {
    stream_ = pm::Stream::default_stream();
    if (borrowed_ != nullptr) {
      pm::detail::backend::destroy_stream(borrowed_);
    }
  }

  [[nodiscard]] const pm::Stream& stream() const { return stream_; }
  [[nodiscard]] std::uint64_t number() const { return number_; }

 private:
  static inline std::atomic<std::uint64_t> made{0};

  std::uint64_t number_ = made.fetch_add(1, std::memory_order_relaxed);
  pm::NativeStream borrowed_ = nullptr;
  pm::Stream stream_;
};

/// The end of one step's work.
struct Mark {
  pm::Event event;
  std::uint64_t lane;
};

/// A matrix, and what it will hold once its queued work is over. The marks order its pixels, which
/// is the user's job. Nothing here waits before a drop: that is the library's.
struct Picture {
  pm::Mat<u8> mat;
  Model model;
  std::optional<Mark> written;
  std::vector<Mark> reads;
  bool frozen = false;  ///< Any thread may be reading it, so nothing changes it again.
};

/// A place where any thread may leave something.
template <class T>
class Shelf {
 public:
  std::shared_ptr<T> get() {
    const std::scoped_lock lock(mutex_);
    return held_;
  }

  std::shared_ptr<T> exchange(std::shared_ptr<T> next) {
    const std::scoped_lock lock(mutex_);
    return std::exchange(held_, std::move(next));
  }

 private:
  std::mutex mutex_;
  std::shared_ptr<T> held_;
};

/// Counts the checks, and keeps the first thing that went wrong.
class Verdict {
 public:
  void check(bool right, const char* what) {
    checks_.fetch_add(1, std::memory_order_relaxed);
    if (!right) {
      fail(what);
    }
  }

  /// `pixels` is a pinned matrix or a host view.
  template <class Pixels>
  void compare(const Pixels& pixels, const Model& model, const char* what) {
    check(Model::of(pixels.size(), pixels).values == model.values, what);
  }

  void fail(const std::string& what) {
    const std::scoped_lock lock(mutex_);
    if (!failed_.exchange(true)) {
      failure_ = what;
    }
  }

  [[nodiscard]] bool failed() const { return failed_.load(std::memory_order_relaxed); }
  [[nodiscard]] std::uint64_t checks() const { return checks_; }

  /// Once the threads and the device have stopped.
  [[nodiscard]] const std::string& failure() const { return failure_; }

 private:
  std::atomic<std::uint64_t> checks_{0};
  std::atomic<bool> failed_{false};
  std::mutex mutex_;
  std::string failure_;
};

struct World {
  std::array<Shelf<Lane>, 16> lanes;
  std::array<Shelf<Picture>, 8> handed_over;
  std::array<Shelf<Picture>, 4> published;
  Shelf<pm::BufferPool> pool;
};
