#pragma once

#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <initializer_list>
#include <set>
#include <string>
#include <system_error>
#include <utility>

#include "program.hpp"

namespace example {

/// Throws `UsageError` if two names are one file, which an output would then destroy.
inline void require_distinct(std::initializer_list<std::string> names) {
  namespace fs = std::filesystem;
  std::set<fs::path> seen;
  for (const std::string& name : names) {
    std::error_code error;
    const fs::path path = fs::weakly_canonical(fs::absolute(name, error), error);
    if (!name.empty() && !error && !fs::is_character_file(path) && !seen.insert(path).second) {
      throw UsageError(name + " is named twice: each input and output needs a file of its own");
    }
  }
}

/// A file that appears whole or not at all: it is written under another name, which `commit`
/// changes. A pipe or a device is written directly. Failures throw `std::system_error`.
class OutputFile {
 public:
  /// Throws now if the file cannot be made, and not at the end of a long run. An empty name
  /// stands for an output that the user did not ask for, which drops what it is given.
  explicit OutputFile(std::string name) : name_(std::move(name)) {
    namespace fs = std::filesystem;
    if (name_.empty()) {
      return;
    }
    std::error_code ignored;
    const fs::file_status status = fs::status(name_, ignored);
    if (fs::exists(status) && !fs::is_regular_file(status)) {
      open();
      return;
    }
    if (fs::exists(status) && access(name_.c_str(), W_OK) != 0) {
      fail();
    }
    target_ = fs::exists(status) ? fs::canonical(name_).string() : name_;
    partial_ = target_ + "." + std::to_string(getpid()) + ".partial";
    // Only a trial, so that a run killed before its first write leaves nothing.
    open();
    discard();
  }

  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile() { discard(); }

  /// Appends bytes, and reports a full disk at once.
  void write(const void* data, std::size_t bytes) {
    if (name_.empty()) {
      return;
    }
    open();
    if (std::fwrite(data, 1, bytes, file_) != bytes || std::fflush(file_) != 0) {
      fail();
    }
  }

  /// Puts the file in place of any older one, and says so on standard error.
  void commit() {
    if (name_.empty()) {
      return;
    }
    open();
    if (std::fclose(std::exchange(file_, nullptr)) != 0) {
      fail();
    }
    if (!partial_.empty() && std::rename(partial_.c_str(), target_.c_str()) != 0) {
      fail();
    }
    partial_.clear();
    std::fprintf(stderr, "Wrote %s\n", name_.c_str());
  }

 private:
  void open() {
    if (file_ == nullptr) {
      file_ = std::fopen((partial_.empty() ? name_ : partial_).c_str(), "wb");
    }
    if (file_ == nullptr) {
      fail();
    }
  }

  void discard() noexcept {
    if (file_ != nullptr) {
      std::fclose(std::exchange(file_, nullptr));
    }
    if (!partial_.empty()) {
      std::remove(partial_.c_str());
    }
  }

  [[noreturn]] void fail() const {
    const int error = errno;
    throw std::system_error(error, std::generic_category(), "cannot write " + name_);
  }

  std::string name_;
  std::string target_;   // The name with links followed.
  std::string partial_;  // Empty if there is nothing to rename.
  std::FILE* file_ = nullptr;
};

}  // namespace example
