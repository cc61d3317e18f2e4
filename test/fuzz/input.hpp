#pragma once

#include <climits>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

/// Turns a fuzzer's bytes into choices. Once they run out, every choice is the first.
class Input {
 public:
  Input(const std::uint8_t* bytes, std::size_t count) : next_(bytes), end_(bytes + count) {}

  [[nodiscard]] bool used_up() const { return next_ == end_; }

  /// From 0 up to, not including, `count`.
  template <class T>
  T below(T count) {
    std::uint64_t bits = 0;
    for (auto left = static_cast<std::uint64_t>(count - 1); left != 0 && !used_up(); left >>= 8) {
      bits = (bits << 8) | *next_++;
    }
    return static_cast<T>(bits % static_cast<std::uint64_t>(count));
  }

  bool flag() { return below(2) != 0; }

  /// Small, or near a power of two, or anything below 2^bits.
  std::int64_t magnitude(int bits) {
    const std::int64_t limit = std::int64_t{1} << bits;
    switch (below(3)) {
      case 0:
        return below(40);
      case 1: {
        const std::int64_t power = std::int64_t{1} << below(bits + 1);
        return (power + limit - below(200)) % limit;
      }
      default:
        return below(limit);
    }
  }

  /// Any `int`, negative now and then.
  int any_int() {
    const auto size = static_cast<int>(magnitude(31));
    return below(8) == 7 ? ~size : size;
  }

 private:
  const std::uint8_t* next_;
  const std::uint8_t* end_;
};

inline void require(bool holds, const char* promise) {
  if (!holds) {
    std::fprintf(stderr, "broken: %s\n", promise);
    std::abort();
  }
}

/// The entry point that libFuzzer looks for.
#define FUZZ(function)                                                                  \
  extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t count) { \
    Input input(bytes, count);                                                          \
    function(input);                                                                    \
    return 0;                                                                           \
  }
