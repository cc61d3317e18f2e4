#pragma once

#include <cstdio>
#include <string>
#include <vector>

#include "harness/job.hpp"

namespace bench {

/// The time of one contender at one job.
struct Timing {
  std::string who;
  Contender::Kind kind;
  double us;
};

/// pitchmat's speed over that of the limit and of each peer, by size and family.
class Summary {
 public:
  /// Does nothing unless pitchmat is among them.
  void add(const Job& job, const std::vector<Timing>& timings);

  /// The geometric mean and the worst case of each ratio.
  void print(std::FILE* file) const;

 private:
  struct Ratio {
    std::string size;
    std::string family;
    std::string against;
    std::string job;
    double value;
  };

  void print_group(std::FILE* file, const std::string& size, const std::string& family) const;

  std::vector<Ratio> ratios_;
};

}  // namespace bench
