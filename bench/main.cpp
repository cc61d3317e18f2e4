#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdio>
#include <exception>
#include <map>
#include <regex>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "cases/cases.hpp"
#include "harness/meter.hpp"
#include "harness/options.hpp"
#include "harness/supervisor.hpp"
#include "peers/peers.hpp"

namespace bench {
namespace {

using Kind = Contender::Kind;

std::vector<Job> select_jobs(const Cases& cases, const Options& options) {
  std::vector<Job> jobs = jobs_of(cases, options.all_sizes);
  const auto unwanted = [&](const Job& job) {
    return !std::regex_search(job.key(), options.filter) ||
           !std::regex_match(job.what->family, options.family);
  };
  jobs.erase(std::remove_if(jobs.begin(), jobs.end(), unwanted), jobs.end());
  if (jobs.empty()) {
    throw std::invalid_argument("the filters match nothing that --list prints");
  }
  return jobs;
}

std::vector<Entry> select_entries(const Job& job, const Options& options) {
  std::vector<Contender> all = job.what->contenders;
  if (!job.what->host_bound && !all.front().long_run) {
    all.insert(all.begin() + 1, {"limit", Kind::limit, nullptr});
  }
  add_peers(*job.what, job.layout, all);
  std::vector<Entry> entries;
  for (Contender& contender : all) {
    if (std::regex_search(contender.who, options.who) &&
        (options.cpu || contender.kind != Kind::cpu_peer)) {
      entries.push_back({std::move(contender), {}, {}});
    }
  }
  return entries;
}

void list(const std::vector<Job>& jobs, const Options& options) {
  for (const Job& job : jobs) {
    std::printf("%s: %s:", job.what->family.c_str(), job.key().c_str());
    for (const Entry& entry : select_entries(job, options)) {
      std::printf(" %s", entry.contender.who.c_str());
    }
    std::printf("\n");
  }
}

/// The contenders that ended a worker, so that the next worker leaves them out.
class Losses {
 public:
  void add(const Job& job, const std::string& who, const std::string& cause) {
    causes_[job.key() + who] = cause;
    ++counts_[group(job, who)];
  }

  /// Why not to run it, if there is a reason. A new worker takes seconds, so a contender is not
  /// given many.
  [[nodiscard]] std::string reason(const Job& job, const std::string& who) const {
    if (const auto found = causes_.find(job.key() + who); found != causes_.end()) {
      return found->second;
    }
    const auto found = counts_.find(group(job, who));
    return found != counts_.end() && found->second >= 2
               ? "left out, having crashed twice on such jobs"
               : "";
  }

 private:
  static std::string group(const Job& job, const std::string& who) {
    return job.what->family + name_of(job.layout) + who;
  }

  std::map<std::string, std::string> causes_;
  std::map<std::string, int> counts_;
};

void print(const Job& job, const Entry& entry, const Options& options) {
  const std::string row = job.key() + "," + entry.contender.who;
  if (!entry.error.empty()) {
    std::fprintf(stderr, "%s: %s\n", row.c_str(), entry.error.c_str());
  }
  if (options.rounds == 0) {
    return;
  }
  if (entry.error.empty()) {
    const auto& [us, notes] = entry.figure;
    const auto bytes = entry.contender.kind == Kind::baseline ? 0 : job.traffic().total();
    std::printf("%s,%.3f,%.1f,%s\n", row.c_str(), us, static_cast<double>(bytes) / us / 1e3,
                notes.c_str());
  } else {
    std::printf("%s,,,failed\n", row.c_str());
  }
}

/// Runs the jobs from the one that `progress` has come to.
void work(const std::vector<Job>& jobs, const Options& options, const Losses& losses,
          Progress& progress) {
  const std::string device = pm::Device::current().properties().name;
  std::fprintf(stderr, "%s: %zu jobs, rotating through %zu MB\n", device.c_str(),
               jobs.size() - progress.job, options.rotation_bytes >> 20);
  std::vector<Entry> entries;
  Meter meter(options.rotation_bytes, options.rounds, [&](const Entry& entry) {
    progress.begin_turn(static_cast<std::size_t>(&entry - entries.data()));
  });
  for (; progress.job < jobs.size(); ++progress.job) {
    const Job& job = jobs[progress.job];
    entries = select_entries(job, options);
    for (Entry& entry : entries) {
      entry.error = losses.reason(job, entry.contender.who);
    }
    meter.measure(job, entries);
    progress.end_turn();
    for (const Entry& entry : entries) {
      print(job, entry, options);
      const bool own = entry.contender.kind == Kind::pitchmat;
      ++(entry.error.empty() ? progress.right
         : own               ? progress.own_failures
                             : progress.other_failures);
    }
    if (std::fflush(stdout) != 0) {
      throw std::runtime_error("cannot write the results");
    }
  }
}

int run(const std::vector<Job>& jobs, const Options& options) {
  const auto start = std::chrono::steady_clock::now();
  if (options.rounds != 0) {
    std::printf("op,size,layout,who,us,GB/s,notes\n");
  }
  Losses losses;
  Progress done;
  if (options.in_process) {
    work(jobs, options, losses, done);
  } else {
    done = supervise([&](Progress& progress) { work(jobs, options, losses, progress); },
                     [&](std::size_t job, std::size_t contender, const std::string& cause) {
                       const auto entries = select_entries(jobs[job], options);
                       losses.add(jobs[job], entries[contender].contender.who, cause);
                     });
  }
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  std::fprintf(stderr, "%d right in %.1f s; failures: %d of pitchmat, %d of others\n", done.right,
               elapsed.count(), done.own_failures, done.other_failures);
  return done.own_failures == 0 ? 0 : 1;
}

}  // namespace
}  // namespace bench

int main(int count, char** arguments) {
  try {
    const auto options = bench::Options::parse(count, arguments);
    if (options.help) {
      std::fputs(bench::Options::usage, stdout);
      return 0;
    }
    bench::Cases cases = bench::all_cases();
    for (const auto& [threads, chunk_bytes] : options.stagings) {
      bench::add_staging(cases, threads, chunk_bytes);
    }
    const std::vector<bench::Job> jobs = bench::select_jobs(cases, options);
    if (options.list) {
      bench::list(jobs, options);
      return 0;
    }
    return bench::run(jobs, options);
  } catch (const std::invalid_argument& error) {
    std::fprintf(stderr, "bench: %s; see --help\n", error.what());
    return 2;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bench: %s\n", error.what());
    return 1;
  }
}
