#pragma once

#include <cstddef>

#include "pitchmat/core/config.hpp"
#include "pitchmat/core/depth.hpp"
#include "pitchmat/core/error.hpp"
#include "pitchmat/core/footprint.hpp"
#include "pitchmat/engine/region_tree.hpp"

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

/// Everything that one launch writes. Only a batch is large enough to need the tree, and the heap.
class WriteSet {
 public:
  void reserve(std::size_t regions) {
    if (regions > max_channels) {
      many_.reserve(regions);
    }
  }

  PITCHMAT_NOINLINE void add(const Region& region) {
    if (count_ < max_channels) {
      few_[count_] = region;
    } else {
      add_to_many(region);
    }
    ++count_;
  }

  /// Prepares for `any_overlapping`, and throws if two of the regions share a byte.
  PITCHMAT_NOINLINE void seal(const char* operation) {
    if (count_ > max_channels) {
      if (many_.ascending()) {
        return;
      }
      many_.build();
    }
    for (std::size_t i = 1; i < count_; ++i) {
      if (find(at(i - 1).bytes, i) != count_) {
        throw_invalid_argument(operation, "two destinations overlap");
      }
    }
  }

  /// Whether `test` holds for any region that shares a byte with these.
  template <class Test>
  [[nodiscard]] bool any_overlapping(const Footprint& bytes, Test test) const {
    for (std::size_t i = 0; (i = find(bytes, i)) != count_; ++i) {
      if (test(at(i))) {
        return true;
      }
    }
    return false;
  }

 private:
  [[nodiscard]] const Region& at(std::size_t index) const {
    return count_ > max_channels ? many_[index] : few_[index];
  }

  /// The first index from `from` on whose region shares a byte with these, or `count_`.
  [[nodiscard]] std::size_t find(const Footprint& bytes, std::size_t from) const {
    if (count_ > max_channels) {
      return many_.find(bytes, from);
    }
    while (from < count_ && !overlap(bytes, few_[from].bytes)) {
      ++from;
    }
    return from;
  }

  PITCHMAT_NOINLINE void add_to_many(const Region& region) {
    while (many_.size() < max_channels) {
      many_.add(few_[many_.size()]);
    }
    many_.add(region);
  }

  Region few_[max_channels]{};
  RegionTree many_;
  std::size_t count_ = 0;
};

}  // namespace detail
PITCHMAT_END_NAMESPACE
