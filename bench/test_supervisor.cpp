#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <csignal>
#include <cstddef>
#include <map>
#include <stdexcept>
#include <string>

#include "harness/supervisor.hpp"

TEST_CASE("a run goes on from the job in which its worker died, and no job is done twice") {
  std::map<std::size_t, std::string> losses;
  const auto work = [&](bench::Progress& progress) {
    for (; progress.job < 5; ++progress.job) {
      if (losses.count(progress.job) == 0) {
        progress.begin_turn(10 + progress.job);
        if (progress.job == 1) {
          std::raise(SIGKILL);
        } else if (progress.job == 2) {
          throw std::runtime_error("an illegal address");
        } else if (progress.job == 3) {
          std::raise(SIGALRM);
        }
        progress.end_turn();
        ++progress.right;
      }
    }
  };
  const auto lost = [&](std::size_t job, std::size_t contender, const std::string& cause) {
    losses[job] = std::to_string(contender) + " " + cause;
  };
  CHECK(bench::supervise(work, lost).right == 2);
  CHECK(losses ==
        decltype(losses){{1, "11 Killed"}, {2, "12 an illegal address"}, {3, "13 it hung"}});
}

TEST_CASE("a failure outside a contender's turn ends the run with its cause") {
  const auto work = [](bench::Progress& progress) {
    progress.begin_turn(0);
    progress.end_turn();
    throw std::runtime_error("no device");
  };
  const auto lost = [](std::size_t, std::size_t, const std::string&) {
    FAIL("a contender was blamed");
  };
  CHECK_THROWS_WITH(bench::supervise(work, lost), "no device");
}
