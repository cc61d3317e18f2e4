#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "pitchmat/core/config.hpp"
#include "pitchmat/core/dynamic_array.hpp"
#include "pitchmat/core/footprint.hpp"
#include "pitchmat/core/meta.hpp"

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

/// The bytes of one matrix that a launch writes.
struct Region {
  Footprint bytes;
  int element = 0;  ///< The bytes in one element.
  int item = 0;     ///< The item of a batch that it belongs to.
};

/// Finds, among many regions, those that share a byte with a view. Regions side by side in one
/// parent span nearly the same addresses, so this is a k-d tree over address and column, where a
/// column is an address modulo the pitch. The root of each range of the array is its middle.
class RegionTree {
 public:
  [[nodiscard]] std::size_t size() const { return nodes_.size(); }
  const Region& operator[](std::size_t index) const { return nodes_[index].region; }

  /// Whether each region ends before the next one begins, as the slots of a tensor do. They then
  /// need no tree.
  [[nodiscard]] bool ascending() const { return ascending_; }

  void reserve(std::size_t regions) { nodes_.reserve(regions); }

  /// The region must not be empty.
  void add(const Region& region) {
    ascending_ = ascending_ && end_ <= region.bytes.address;
    end_ = region.bytes.end();
    nodes_.push_back({region, 0});
  }

  /// Reorders the regions for `find`.
  void build() {
    if (!ascending_) {
      for (Node& node : nodes_) {
        node.column = node.region.bytes.address % node.region.bytes.pitch;
      }
      DynamicArray<Bounds>(size()).swap(bounds_);
      build(0, size(), nullptr);
    }
  }

  /// The first index from `from` on whose region shares a byte with these, or `size()`.
  [[nodiscard]] PITCHMAT_NOINLINE std::size_t find(const Footprint& bytes, std::size_t from) const {
    if (!ascending_) {
      return find(bytes, from, 0, size());
    }
    // Most sources lie wholly before or after all of a batch's destinations.
    if (end_ <= bytes.address || bytes.end() <= nodes_[0].region.bytes.address) {
      return size();
    }
    for (std::size_t last = size(); from < last; ++visits_) {
      const std::size_t middle = (from + last) / 2;
      const bool before = nodes_[middle].region.bytes.end() <= bytes.address;
      from = before ? middle + 1 : from;
      last = before ? last : middle;
    }
    for (; from < size() && nodes_[from].region.bytes.address < bytes.end(); ++from, ++visits_) {
      if (overlap(bytes, nodes_[from].region.bytes)) {
        return from;
      }
    }
    return size();
  }

  /// How many nodes all searches have visited, by which tests check their cost.
  [[nodiscard]] std::size_t visits() const { return visits_; }

 private:
  /// A box round all the regions of a subtree.
  struct Bounds {
    std::uintptr_t begin;
    std::uintptr_t end;
    std::size_t pitch;  ///< 0 if their pitches differ, and the columns then mean nothing.
    std::size_t begin_column;
    std::size_t end_column;  ///< Past the pitch if a row wraps round to column 0.

    [[nodiscard]] bool may_overlap(const Footprint& bytes) const {
      if (bytes.end() <= begin || end <= bytes.address) {
        return false;
      }
      if (pitch == 0 || (bytes.rows > 1 && bytes.pitch % pitch != 0)) {
        return true;
      }
      // The columns meet as they are, or where the one range or the other wraps.
      const std::size_t left = bytes.address % pitch;
      const std::size_t right = left + bytes.row_bytes;
      return (left < end_column && begin_column < right) || left + pitch < end_column ||
             begin_column + pitch < right;
    }
  };

  struct Node {
    Region region;
    std::size_t column;
  };

  using Order = int (*)(const void*, const void*);

  static const Footprint& bytes_of(const void* node) {
    return static_cast<const Node*>(node)->region.bytes;
  }

  static std::size_t column_of(const void* node) { return static_cast<const Node*>(node)->column; }

  static int compare(std::size_t a, std::size_t b) { return a < b ? -1 : static_cast<int>(a > b); }

  static int by_address(const void* a, const void* b) {
    return compare(bytes_of(a).address, bytes_of(b).address);
  }

  static int by_column(const void* a, const void* b) {
    const int pitches = compare(bytes_of(a).pitch, bytes_of(b).pitch);
    return pitches != 0 ? pitches : compare(column_of(a), column_of(b));
  }

  /// Makes a subtree of [first, last), which is in the order `sorted` if that is not null.
  PITCHMAT_COLD void build(std::size_t first, std::size_t last, Order sorted) {
    if (first == last) {
      return;
    }
    const Footprint& one = nodes_[first].region.bytes;
    Bounds box{one.address, 0, one.pitch, one.pitch, 0};
    double spans = 0;
    double widths = 0;
    for (std::size_t i = first; i < last; ++i) {
      const Footprint& bytes = nodes_[i].region.bytes;
      const std::size_t column = nodes_[i].column;
      box = {least(box.begin, bytes.address), greatest(box.end, bytes.end()),
             bytes.pitch == box.pitch ? box.pitch : 0, least(box.begin_column, column),
             greatest(box.end_column, column + bytes.row_bytes)};
      spans += static_cast<double>(bytes.span());
      widths += static_cast<double>(bytes.row_bytes);
    }
    // The split is along the axis on which fewer regions cover an average point, and by address if
    // that is nearly as good. Regions of different pitches are parted by pitch only where they
    // interleave.
    const double per_address = spans / static_cast<double>(box.end - box.begin);
    const double per_column =
        box.pitch == 0 ? 1 : widths / static_cast<double>(box.end_column - box.begin_column);
    const Order order = per_address <= 2 * per_column ? &by_address : &by_column;
    if (order != sorted) {
      // Not std::sort, which every file would have to compile.
      std::qsort(&nodes_[first], last - first, sizeof(Node), order);
    }
    const std::size_t middle = (first + last) / 2;
    bounds_[middle] = box;
    build(first, middle, order);
    build(middle + 1, last, order);
  }

  [[nodiscard]] PITCHMAT_COLD std::size_t find(const Footprint& bytes, std::size_t from,
                                               std::size_t first, std::size_t last) const {
    if (last <= greatest(first, from)) {
      return size();
    }
    ++visits_;
    const std::size_t middle = (first + last) / 2;
    if (!bounds_[middle].may_overlap(bytes)) {
      return size();
    }
    if (const std::size_t found = find(bytes, from, first, middle); found != size()) {
      return found;
    }
    if (middle >= from && overlap(bytes, nodes_[middle].region.bytes)) {
      return middle;
    }
    return find(bytes, from, middle + 1, last);
  }

  DynamicArray<Node> nodes_;
  DynamicArray<Bounds> bounds_;  ///< Of the subtree whose root is each node.
  std::uintptr_t end_ = 0;       ///< Of the region that was added last.
  bool ascending_ = true;
  mutable std::size_t visits_ = 0;
};

}  // namespace detail
PITCHMAT_END_NAMESPACE
