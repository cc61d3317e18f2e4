#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "harness/case.hpp"

namespace bench {

/// The bytes that one call has to move.
struct Traffic {
  std::size_t on_device = 0;  ///< Read plus written. Zero if anything crosses the bus.
  std::size_t uploaded = 0;
  std::size_t downloaded = 0;

  [[nodiscard]] std::size_t total() const { return on_device + uploaded + downloaded; }
};

/// A case at one size and layout.
struct Job {
  const Case* what;
  Frame frame;
  Layout layout;

  /// "op,size,layout": the start of its rows, and what the filter sees.
  [[nodiscard]] std::string key() const;

  /// The packed matrix that an operand is a region of.
  [[nodiscard]] pm::Size parent(int operand) const;

  /// The part of its parent that an operand covers.
  [[nodiscard]] pm::Rect region(int operand) const;

  /// Each input read once and the output written once. A masked or accumulating one is read too.
  [[nodiscard]] Traffic traffic() const;
};

const char* name_of(Layout layout);

/// Every case in each of its layouts: at 2160p, at 1080p, if asked at the smaller video sizes, and
/// then the cases that have sizes of their own.
std::vector<Job> jobs_of(const Cases& cases, bool all_sizes);

}  // namespace bench
