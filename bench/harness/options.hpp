#pragma once

#include <cstddef>
#include <regex>
#include <set>
#include <utility>

namespace bench {

/// The command line.
struct Options {
  std::regex filter{""};
  std::regex family{".*"};
  std::regex who{""};
  int rounds = 7;  ///< 0 to check only.
  std::size_t rotation_bytes = std::size_t{512} << 20;
  std::set<std::pair<int, std::size_t>> stagings;  ///< Threads, and the bytes of a chunk.
  bool all_sizes = false;
  bool cpu = false;
  bool in_process = false;
  bool list = false;
  bool help = false;

  static const char* const usage;

  /// Throws `std::invalid_argument`.
  static Options parse(int count, const char* const* arguments);
};

}  // namespace bench
