#include "harness/job.hpp"

namespace bench {

const char* name_of(Layout layout) {
  return layout == Layout::whole ? "whole" : layout == Layout::roi ? "roi" : "shifted";
}

std::string Job::key() const {
  return what->name + "," + frame.name + "," + name_of(layout);
}

pm::Rect Job::region(int operand) const {
  const auto [width, height] = frame.size;
  if (layout == Layout::whole) {
    return {0, 0, width, height};
  }
  if (layout == Layout::roi) {
    return {1, 1, width - 1, height - 1};
  }
  const int column = operand == Images::out_index ? 0 : operand + 1;
  return {column, 1, width - 3, height - 1};
}

Traffic Job::traffic() const {
  if (what->own_buffers) {
    return {what->own_buffers->bytes, 0, 0};
  }
  const auto pixels = static_cast<std::size_t>(region(0).size().area());
  const auto& [a, b, mask, out] = what->operands;
  const std::size_t read = pixels * (a.format.bytes() + b.format.bytes() + mask.format.bytes());
  const std::size_t written = pixels * out.format.bytes();
  if (!what->crosses_bus()) {
    return {read + (written * (what->reads_destination() ? 2 : 1)), 0, 0};
  }
  const bool up = what->with_transfers || a.memory != Memory::device;
  const bool down = what->with_transfers || out.memory != Memory::device;
  return {0, up ? read : 0, down ? written : 0};
}

std::vector<Job> jobs_of(const Cases& cases) {
  const Frame frames[] = {{"2160p", {3840, 2160}},
                          {"1080p", {1920, 1080}},
                          {"1280x1024", {1280, 1024}},
                          {"720p", {1280, 720}},
                          {"VGA", {640, 480}}};
  std::vector<Job> jobs;
  for (const Frame& frame : frames) {
    for (const Case& what : cases) {
      if (what.own_buffers) {
        if (what.own_buffers->size == frame.name) {
          jobs.push_back({&what, frame, Layout::whole});
        }
        continue;
      }
      for (const Layout layout : what.layouts) {
        jobs.push_back({&what, frame, layout});
      }
    }
  }
  return jobs;
}

}  // namespace bench
