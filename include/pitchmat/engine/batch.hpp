#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "pitchmat/backend/launch.hpp"
#include "pitchmat/core/config.hpp"
#include "pitchmat/core/depth.hpp"
#include "pitchmat/core/error.hpp"
#include "pitchmat/engine/binding.hpp"
#include "pitchmat/engine/map.hpp"
#include "pitchmat/engine/tuning.hpp"
#include "pitchmat/engine/write_set.hpp"
#include "pitchmat/memory/device_allocation.hpp"
#include "pitchmat/runtime/call.hpp"

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

/// Finds the tile that a block belongs to, and runs it.
template <class Tile>
struct BatchTile {
  struct Item {
    Tile tile;
    std::uint32_t first_block;
  };

  const Item* items;
  std::uint32_t count;

  PITCHMAT_HD void operator()(std::uint32_t block, std::uint32_t thread) const {
    const Item* item = items;
    for (std::uint32_t left = count; left > 1; left -= left / 2) {
      item += item[left / 2].first_block <= block ? left / 2 : 0;
    }
    // A copy, or every store would make the thread load the tile again.
    const Tile tile = item->tile;
    tile(block - item->first_block, thread);
  }
};

/// Writes `source(i)` to `destination(i)` for each i, in one launch.
template <class MakeSource, class MakeDestination>
void map_batch(const char* operation, int count, MakeSource& source, MakeDestination& destination,
               const Stream& stream) {
  struct Job {
    NodeOf<decltype(source(0))> node;
    decltype(destination_of(destination(0))) target;
    Size size;
  };
  std::vector<Job> jobs;
  jobs.reserve(static_cast<std::size_t>(count));
  int device = any_device;
  for (int i = 0; i < count; ++i) {
    Job job{node_of(source(i)), destination_of(destination(i)), {}};
    try {
      const Survey survey = survey_both(operation, job.node, job.target);
      device = common_device(operation, device, survey.device);
      job.size = survey.size;
    } catch (const InvalidArgument& error) {
      throw InvalidArgument(error.what() + (", in item " + text(i)));
    }
    if (!job.size.empty()) {
      jobs.push_back(std::move(job));
    }
  }
  if (jobs.empty()) {
    return;
  }

  const Call call(operation, stream, device);
  WriteSet written;
  int index = 0;
  for (Job& job : jobs) {
    open_destination(job.target, job.size, stream, call, written, index++);
  }
  written.seal(operation);
  Binding binding(call, written);

  using Batch = BatchTile<decltype(make_tile(jobs[0].node, jobs[0].target, {}, binding))>;
  std::vector<typename Batch::Item> items;
  items.reserve(jobs.size());
  std::uint32_t blocks = 0;
  for (const Job& job : jobs) {
    binding.start_item(static_cast<int>(items.size()));
    items.push_back({make_tile(job.node, job.target, job.size, binding), blocks});
    blocks += items.back().tile.plan.blocks();
  }

  const std::size_t bytes = items.size() * sizeof(items[0]);
  const AllocationPtr table = allocate_temporary(bytes, call);
  initialize_temporary(call, [&](NativeStream on) {
    backend::send_arguments(items.data(), bytes, table->data(), on);
  });
  const Batch batch{static_cast<const typename Batch::Item*>(table->data()),
                    static_cast<std::uint32_t>(items.size())};
  backend::launch<tuning::threads_per_block>(batch, blocks, call.device(), call.stream());
  for (Job& job : jobs) {
    commit_destination(job.target);
  }
  call.finish();
}

}  // namespace detail
PITCHMAT_END_NAMESPACE
