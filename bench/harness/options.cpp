#include "harness/options.hpp"

#include <charconv>
#include <stdexcept>
#include <string>

namespace bench {
namespace {

std::regex pattern(const std::string& text) {
  try {
    return std::regex(text);
  } catch (const std::regex_error&) {
    throw std::invalid_argument("'" + text + "' is not a regular expression");
  }
}

int number(const std::string& option, const std::string& text, int least) {
  int value = 0;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, value).ptr != end || value < least) {
    throw std::invalid_argument(option + " takes a whole number from " + std::to_string(least) +
                                " up, not '" + text + "'");
  }
  return value;
}

std::pair<int, std::size_t> staging(const std::string& text) {
  const std::size_t cross = text.find('x');
  if (cross == std::string::npos) {
    throw std::invalid_argument("--staging takes threads and KB, as in 4x512, not '" + text + "'");
  }
  const auto kb = static_cast<std::size_t>(number("--staging", text.substr(cross + 1), 4));
  return {number("--staging", text.substr(0, cross), 1), kb << 10};
}

}  // namespace

const char* const Options::usage = R"(usage: bench [options] [FILTER]

Checks and times pitchmat, the same-bytes copy limit and the peers, and prints the CSV
op,size,layout,who,us,GB/s,notes. report.py, chart.py and compare.py read it.

  FILTER          a regular expression, sought in "op,size,layout": 2160p, '^copy.*1080p,roi'
  --family REGEX  only the families that match in full: 'fill|copy'; --list names them
  --who REGEX     only these contenders: 'pitchmat|limit'
  --all-sizes     also 1280x1024, 720p and VGA
  --cpu           also OpenCV on the CPU
  --staging TxKB  also stage transfers on T threads in chunks of KB: 4x512; may be repeated
  --list          print the jobs and their contenders, and run nothing
  --check         check the results, and time nothing
  --rounds N      take the median of N rounds (default and least: 7)
  --rotation MB   rotate buffers through this much memory (default 512; less measures the cache)
  --in-process    for a profiler or debugger: start no worker, and stop at the first crash

Exits with 1 if pitchmat failed or gave a wrong result, and 2 on bad usage.
)";

Options Options::parse(int count, const char* const* arguments) {
  Options options;
  bool filtered = false;
  bool check_only = false;
  for (int index = 1; index < count; ++index) {
    const std::string argument = arguments[index];
    const auto value = [&] {
      if (++index == count) {
        throw std::invalid_argument(argument + " needs a value");
      }
      return std::string(arguments[index]);
    };
    if (argument == "--help" || argument == "-h") {
      options.help = true;
    } else if (argument == "--list") {
      options.list = true;
    } else if (argument == "--check") {
      check_only = true;
    } else if (argument == "--all-sizes") {
      options.all_sizes = true;
    } else if (argument == "--cpu") {
      options.cpu = true;
    } else if (argument == "--in-process") {
      options.in_process = true;
    } else if (argument == "--staging") {
      options.stagings.insert(staging(value()));
    } else if (argument == "--family") {
      options.family = pattern(value());
    } else if (argument == "--who") {
      options.who = pattern(value());
    } else if (argument == "--rounds") {
      options.rounds = number(argument, value(), 7);
    } else if (argument == "--rotation") {
      options.rotation_bytes = static_cast<std::size_t>(number(argument, value(), 1)) << 20;
    } else if (argument.rfind('-', 0) == 0 || filtered) {
      throw std::invalid_argument("unexpected argument '" + argument + "'");
    } else {
      options.filter = pattern(argument);
      filtered = true;
    }
  }
  options.rounds = check_only ? 0 : options.rounds;
  return options;
}

}  // namespace bench
