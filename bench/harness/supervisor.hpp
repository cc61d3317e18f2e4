#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>

// A kernel that faults spoils the device for its whole process, and a peer may crash or hang. So
// the jobs run in a worker process, and another takes over where it died.

namespace bench {

/// How far a run has come. The worker writes it, and it outlives the worker.
struct Progress {
  std::size_t job = 0;
  std::optional<std::size_t> contender;  ///< Whose code is running.
  int right = 0;
  int own_failures = 0;
  int other_failures = 0;
  bool watched = false;

  /// Notes whose turn it is. A worker is ended if a turn takes a minute.
  void begin_turn(std::size_t index);
  void end_turn();
};

using OnLoss =
    std::function<void(std::size_t job, std::size_t contender, const std::string& cause)>;

/// Runs `work` in a child process. If that ends abnormally in a contender's turn, calls `lost`
/// and starts another. Throws if it ends so outside a turn. The caller must not have used
/// the device, which a child could not use after it.
Progress supervise(const std::function<void(Progress&)>& work, const OnLoss& lost);

}  // namespace bench
