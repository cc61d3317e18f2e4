#include "harness/summary.hpp"

#include <algorithm>
#include <cmath>

namespace bench {
namespace {

const char* const all_kernels = "all kernels";

void add_once(std::vector<std::string>& names, const std::string& name) {
  if (std::find(names.begin(), names.end(), name) == names.end()) {
    names.push_back(name);
  }
}

/// Transfers, batches, blob masks and shifted layouts are reported beside the main figure, not in
/// it.
bool is_main_kernel(const Job& job) {
  return !job.what->crosses_bus() && !job.what->own_buffers && job.layout != Layout::shifted &&
         job.what->operands.mask.values != Values::blobs;
}

}  // namespace

void Summary::add(const Job& job, const std::vector<Timing>& timings) {
  const auto own = std::find_if(timings.begin(), timings.end(),
                                [](const Timing& timing) { return timing.who == "pitchmat"; });
  if (own == timings.end()) {
    return;
  }
  const std::string family = job.layout == Layout::shifted ? "shifted" : job.what->family;
  const std::string name = job.what->name + " " + name_of(job.layout);
  const auto note = [&](const std::string& against, double us, bool in_total) {
    ratios_.push_back({job.frame.name, family, against, name, us / own->us});
    if (in_total && is_main_kernel(job)) {
      ratios_.push_back({job.frame.name, all_kernels, against, name, us / own->us});
    }
  };
  double best_peer = INFINITY;
  for (const Timing& timing : timings) {
    if (&timing != &*own) {
      note(timing.who, timing.us, timing.kind != Contender::Kind::pitchmat);
    }
    if (timing.kind == Contender::Kind::gpu_peer) {
      best_peer = std::min(best_peer, timing.us);
    }
  }
  if (std::isfinite(best_peer) && is_main_kernel(job)) {
    ratios_.push_back({job.frame.name, all_kernels, "best GPU peer", name, best_peer / own->us});
  }
}

void Summary::print(std::FILE* file) const {
  std::vector<std::string> sizes;
  std::vector<std::string> families;
  for (const Ratio& ratio : ratios_) {
    add_once(sizes, ratio.size);
    if (ratio.family != all_kernels) {
      add_once(families, ratio.family);
    }
  }
  families.emplace_back(all_kernels);
  for (const std::string& size : sizes) {
    std::fprintf(file, "\n%s: pitchmat's speed over the other's; above 1, pitchmat is faster\n",
                 size.c_str());
    std::fprintf(file, "%-18s %-16s %5s %7s %7s\n", "family", "against", "cases", "geomean",
                 "worst");
    for (const std::string& family : families) {
      print_group(file, size, family);
    }
  }
}

void Summary::print_group(std::FILE* file, const std::string& size,
                          const std::string& family) const {
  std::vector<const Ratio*> group;
  std::vector<std::string> others;
  for (const Ratio& ratio : ratios_) {
    if (ratio.size == size && ratio.family == family) {
      group.push_back(&ratio);
      add_once(others, ratio.against);
    }
  }
  for (const std::string& against : others) {
    int count = 0;
    double logarithms = 0;
    const Ratio* worst = nullptr;
    for (const Ratio* ratio : group) {
      if (ratio->against == against) {
        ++count;
        logarithms += std::log(ratio->value);
        worst = worst == nullptr || ratio->value < worst->value ? ratio : worst;
      }
    }
    std::fprintf(file, "%-18s %-16s %5d %7.3f %7.3f  %s\n", family.c_str(), against.c_str(), count,
                 std::exp(logarithms / count), worst->value, worst->job.c_str());
  }
}

}  // namespace bench
