#include <algorithm>
#include <chrono>
#include <cstdio>
#include <exception>
#include <regex>
#include <stdexcept>
#include <vector>

#include "cases/cases.hpp"
#include "harness/driver.hpp"
#include "harness/meter.hpp"
#include "harness/options.hpp"
#include "harness/summary.hpp"
#include "peers/peers.hpp"

namespace bench {
namespace {

using Kind = Contender::Kind;

std::vector<Job> select_jobs(const Cases& cases, const Options& options) {
  std::vector<Job> jobs = jobs_of(cases);
  const auto unwanted = [&](const Job& job) {
    return !std::regex_search(job.key(), options.filter);
  };
  jobs.erase(std::remove_if(jobs.begin(), jobs.end(), unwanted), jobs.end());
  if (jobs.empty()) {
    throw std::invalid_argument("the filter matches nothing that --list prints");
  }
  return jobs;
}

std::vector<Contender> select_contenders(const Job& job, const Options& options) {
  std::vector<Contender> all = job.what->contenders;
  all.insert(all.begin() + 1, {"limit", Kind::limit, nullptr});
  add_peers(*job.what, job.layout, all);
  const auto unwanted = [&](const Contender& contender) {
    return !std::regex_search(contender.who, options.who);
  };
  all.erase(std::remove_if(all.begin(), all.end(), unwanted), all.end());
  return all;
}

void list(const std::vector<Job>& jobs, const Options& options) {
  for (const Job& job : jobs) {
    std::printf("%s:", job.key().c_str());
    for (const Contender& contender : select_contenders(job, options)) {
      std::printf(" %s", contender.who.c_str());
    }
    std::printf("\n");
  }
}

struct Tally {
  int right = 0;
  int own_failures = 0;
  int other_failures = 0;
  bool device_lost = false;
};

/// Prints a row for each contender that gets the job right, and an error for each other.
std::vector<Timing> run_job(const Job& job, const Options& options, Meter& meter, Tally& tally) {
  std::vector<Timing> timings;
  for (const Contender& contender : select_contenders(job, options)) {
    const std::string row = job.key() + "," + contender.who;
    try {
      const double us =
          contender.kind == Kind::limit ? meter.limit(job) : meter.measure(job, contender);
      ++tally.right;
      if (options.rounds != 0) {
        const auto bytes = static_cast<double>(job.traffic().total());
        std::printf("%s,%.2f,%.1f\n", row.c_str(), us, bytes / us / 1e3);
        std::fflush(stdout);
        timings.push_back({contender.who, contender.kind, us});
      }
    } catch (const std::exception& error) {
      std::fprintf(stderr, "%s: %s\n", row.c_str(), error.what());
      ++(contender.kind == Kind::pitchmat ? tally.own_failures : tally.other_failures);
      if (!driver::recover(meter.stream())) {
        std::fprintf(stderr, "the device is lost; leave that row out with a filter or --who\n");
        tally.device_lost = true;
        break;
      }
    }
  }
  return timings;
}

int run(const std::vector<Job>& jobs, const Options& options) {
  const auto start = std::chrono::steady_clock::now();
  const std::string device = pm::Device::current().properties().name;
  std::fprintf(stderr, "%s: %zu jobs, rotating through %zu MB\n", device.c_str(), jobs.size(),
               options.rotation_bytes >> 20);
  Meter meter(options.rotation_bytes, options.rounds);
  Summary summary;
  Tally tally;
  if (options.rounds != 0) {
    std::printf("op,size,layout,who,us,GB/s\n");
  }
  for (auto job = jobs.begin(); job != jobs.end() && !tally.device_lost; ++job) {
    summary.add(*job, run_job(*job, options, meter, tally));
  }
  summary.print(stderr);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  std::fprintf(stderr, "\n%d right in %.1f s; failures: %d of pitchmat, %d of others\n",
               tally.right, elapsed.count(), tally.own_failures, tally.other_failures);
  return tally.own_failures == 0 && !tally.device_lost ? 0 : 1;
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
    const bench::Cases cases = bench::all_cases();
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
