#include "harness/supervisor.hpp"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <exception>
#include <memory>
#include <new>
#include <stdexcept>
#include <system_error>

namespace bench {
namespace {

constexpr unsigned turn_seconds = 60;

struct Shared {
  Progress progress;
  char error[512] = {};
};

[[noreturn]] void fail(const char* what) {
  throw std::system_error(errno, std::generic_category(), what);
}

std::shared_ptr<Shared> map_shared() {
  void* memory =
      mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) {
    fail("cannot share memory with a worker");
  }
  return {new (memory) Shared, [](Shared* shared) { munmap(shared, sizeof(Shared)); }};
}

[[noreturn]] void be_worker(const std::function<void(Progress&)>& work, Shared& shared) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  int status = 0;
  try {
    work(shared.progress);
  } catch (const std::exception& error) {
    std::snprintf(shared.error, sizeof(shared.error), "%s", error.what());
    status = 1;
  }
  std::fflush(nullptr);
  _exit(status);
}

std::string cause_of(int status, const Shared& shared) {
  if (WIFSIGNALED(status)) {
    return WTERMSIG(status) == SIGALRM ? "it hung" : strsignal(WTERMSIG(status));
  }
  return shared.error[0] != 0 ? shared.error : "exit status " + std::to_string(WEXITSTATUS(status));
}

}  // namespace

void Progress::begin_turn(std::size_t index) {
  contender = index;
  if (watched) {
    alarm(turn_seconds);
  }
}

void Progress::end_turn() {
  contender.reset();
  alarm(0);
}

Progress supervise(const std::function<void(Progress&)>& work, const OnLoss& lost) {
  const std::shared_ptr<Shared> shared = map_shared();
  shared->progress.watched = true;
  for (;;) {
    shared->progress.contender.reset();
    shared->error[0] = 0;
    std::fflush(nullptr);
    const pid_t worker = fork();
    if (worker == 0) {
      be_worker(work, *shared);
    }
    int status = 0;
    if (worker < 0 || waitpid(worker, &status, 0) < 0) {
      fail("cannot run a worker");
    }
    if (status == 0) {
      return shared->progress;
    }
    const Progress progress = shared->progress;
    if (!progress.contender) {
      throw std::runtime_error(cause_of(status, *shared));
    }
    lost(progress.job, *progress.contender, cause_of(status, *shared));
  }
}

}  // namespace bench
