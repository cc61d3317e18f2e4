#pragma once

#include <atomic>
#include <cstddef>
#include <mutex>
#include <thread>

#include "pitchmat/backend/backend.hpp"
#include "pitchmat/backend/types.hpp"
#include "pitchmat/core/config.hpp"
#include "pitchmat/core/error.hpp"
#include "pitchmat/core/meta.hpp"
#include "pitchmat/core/os.hpp"
#include "pitchmat/memory/allocation.hpp"
#include "pitchmat/memory/cpu_quota.hpp"
#include "pitchmat/memory/pinned_allocation.hpp"
#include "pitchmat/memory/pinned_cache.hpp"
#include "pitchmat/memory/staged_copy.hpp"
#include "pitchmat/memory/thread_pool.hpp"
#include "pitchmat/runtime/call.hpp"
#include "pitchmat/runtime/deferred_release.hpp"

PITCHMAT_BEGIN_NAMESPACE

namespace detail {

/// With eight threads an upload reaches the speed of the bus. With only two a download gains
/// little, and on a small host they would take the core that the user's next frame needs.
PITCHMAT_COLD inline int default_staging_threads() {
  static const int quota = cpu_quota();
  const int allowed = os::core_count();
  const int cores =
      least(allowed != 0 ? allowed : static_cast<int>(std::thread::hardware_concurrency()), quota);
  return cores < 4 ? 0 : least(cores / 2, 8);
}

}  // namespace detail

/// How large transfers of ordinary host memory are sped up: threads copy it through a ring of
/// pinned chunks while the bus moves those. Transfers with an integrated GPU are never staged.
struct Staging {
  /// How many copy, the caller's among them, up to 16. 0 leaves it to the driver. By default, half
  /// the cores that the process's affinity and CPU quota allow, up to 8, and 0 below 4 cores.
  int threads = detail::default_staging_threads();

  /// From 4 KB to 4 MB. The ring has 32, and a transfer smaller than one is left to the driver.
  std::size_t chunk_bytes = std::size_t{512} << 10;
};

namespace detail {

/// Runs staged transfers, one at a time in the whole process.
class Stager {
 public:
  PITCHMAT_NOINLINE PITCHMAT_SHARED static Stager& instance() {
    static auto* const stager = new Stager;
    return *stager;
  }

  [[nodiscard]] Staging settings() const { return {threads_, chunk_bytes_}; }

  void set(Staging staging) {
    Workers& workers = own_workers();
    const std::scoped_lock lock(workers.busy);
    workers.pool.shutdown();
    threads_ = staging.threads;
    chunk_bytes_ = staging.chunk_bytes;
  }

  /// Blocks until the copy is over. False, with nothing done, if another thread is staging or the
  /// ring cannot be had.
  bool copy(const RowCopy& rows, Direction direction, const Call& call) {
    // This comes before the lock, so that a stalled stream holds up no other thread's transfers.
    call.timeline()->synchronize();
    Workers& workers = own_workers();
    const std::unique_lock lock(workers.busy, std::try_to_lock);
    const auto threads = static_cast<std::size_t>(threads_);
    // Pinning a ring for each transfer would cost more than staging saves.
    if (!lock || threads == 0 || !PinnedCache::instance().can_keep(slot_count * chunk_bytes_)) {
      return false;
    }

    AllocationPtr ring;
    try {
      ring = allocate_pinned(slot_count * chunk_bytes_, PinnedKind::page_locked);
    } catch (const OutOfMemory&) {
      return false;
    }
    // Threads copy a chunk in pieces, so that the bus starts early and waits little for a late
    // thread. A 1080p upload took 216 us in pieces of 64 KB, 225 in 128 KB and 247 in 256 KB.
    const std::size_t total = rows.row_bytes * rows.rows;
    const std::size_t piece = chunk_bytes_ / 8;
    // The bus is slow to write memory that is still in a core's cache, so each transfer starts in
    // the part of the ring after the one that was used last.
    const std::size_t needed = divide_up(total, piece) * piece;
    const std::size_t start = next_ + needed <= ring->bytes() ? next_ : 0;
    next_ = start + needed;
    StagedCopy staged(rows, direction, static_cast<char*>(ring->data()) + start,
                      (ring->bytes() - start) / piece, piece);
    workers.pool.begin(staged, least(threads, staged.chunks()) - 1);
    try {
      staged.run(call);
    } catch (...) {
      staged.stop();
      workers.pool.end();
      note_use(ring, call.timeline());
      throw;
    }
    workers.pool.end();
    call.timeline()->synchronize();
    return true;
  }

 private:
  static constexpr std::size_t slot_count = 32;

  /// The threads of one process, and the lock that a transfer holds while it uses them.
  struct Workers {
    long process = os::process_id();
    const Workers* inherited = nullptr;  ///< Kept so that leak checkers do not report it.
    std::mutex busy;
    ThreadPool pool;
  };

  /// The child of a `fork` has none of its parent's threads, and their locks may be held for ever.
  /// So it leaves all that untouched, and makes its own.
  PITCHMAT_NOINLINE Workers& own_workers() {
    Workers* workers = workers_;
    if (workers->process != os::process_id()) {
      auto* const fresh = new Workers;
      fresh->inherited = workers;
      if (!workers_.compare_exchange_strong(workers, fresh)) {
        delete fresh;
      }
    }
    return *workers_;
  }

  std::atomic<Workers*> workers_{new Workers};
  std::size_t next_ = 0;
  std::atomic<int> threads_{default_staging_threads()};
  std::atomic<std::size_t> chunk_bytes_{Staging{}.chunk_bytes};
};

/// Never on an integrated GPU, where there is no bus to keep busy and the ring is one copy more.
inline bool worth_staging(const RowCopy& copy, int device) {
  const Staging settings = Stager::instance().settings();
  return settings.threads != 0 && copy.row_bytes * copy.rows >= settings.chunk_bytes &&
         !backend::is_integrated(device);
}

}  // namespace detail

/// The settings now.
inline Staging staging() {
  return detail::Stager::instance().settings();
}

/// Changes them for the whole process. Waits for a staged transfer in progress, and ends the
/// threads, which start again on first use. Throws `InvalidArgument` if a value is out of range.
inline void set_staging(Staging settings) {
  detail::refuse_in_callback("set_staging");
  if (settings.threads < 0 || settings.threads > 16) {
    detail::throw_invalid_argument("set_staging", settings.threads, " threads is not from 0 to 16");
  }
  if (settings.chunk_bytes < 4096 || settings.chunk_bytes > (std::size_t{4} << 20)) {
    detail::throw_invalid_argument("set_staging", "a chunk of ", settings.chunk_bytes,
                                   " bytes is not from 4 KB to 4 MB");
  }
  detail::Stager::instance().set(settings);
}

PITCHMAT_END_NAMESPACE
