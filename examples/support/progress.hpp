#pragma once

#include <unistd.h>

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <optional>
#include <string>

namespace example {

/// Counts frames on standard error: in place on a terminal, and a line every few seconds in a log.
class Progress {
 public:
  /// Starts the clock. `total` is the number of frames to come, if known.
  explicit Progress(std::optional<std::int64_t> total) : total_(total) {}

  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { erase(); }

  /// Counts one more frame as finished.
  void advance() {
    ++frames_;
    if (seconds() - shown_at_ < (on_terminal_ ? 0.1 : 2.0)) {
      return;
    }
    shown_at_ = seconds();
    const std::string count =
        std::to_string(frames_) + (total_ ? " of " + std::to_string(*total_) : "");
    erase();
    std::fprintf(stderr, "frame %s, %.0f frames/s%s", count.c_str(),
                 static_cast<double>(frames_) / shown_at_, on_terminal_ ? "" : "\n");
  }

  /// Prints the totals.
  void finish() const {
    const double elapsed = seconds();
    erase();
    std::fprintf(stderr, "%s frames in %.3f s: %.1f frames/s\n", std::to_string(frames_).c_str(),
                 elapsed, static_cast<double>(frames_) / elapsed);
  }

 private:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

  void erase() const {
    if (on_terminal_) {
      std::fputs("\r\x1b[K", stderr);
    }
  }

  std::optional<std::int64_t> total_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  bool on_terminal_ = isatty(STDERR_FILENO) != 0;
  std::int64_t frames_ = 0;
  double shown_at_ = 0;
};

}  // namespace example
