// Built twice, with LIBRARY naming the one function that each exports.

#include "robust/library.hpp"

#include "pitchmat/memory/transfer.hpp"
#include "pitchmat/ops/arithmetic.hpp"
#include "pitchmat/ops/fill.hpp"

namespace pm = pitchmat;

Library LIBRARY() {
  using Mat = Library::Mat;
  Library library{};
  library.new_stream = [] { return pm::Stream(pm::StreamFlags::non_blocking); };
  library.filled = [](pm::Size size, int value, const pm::Stream& on) {
    return Mat(size, value, on);
  };
  library.pinned = [](pm::Size size, int value) { return pm::PinnedMat<int>(size, value); };
  library.upload = [](pm::HostView<int> from, Mat& to, const pm::Stream& on) {
    pm::upload(from, to, on);
  };
  library.add = [](const Mat& a, const Mat& b, Mat& to, const pm::Stream& on) {
    pm::add(a, b, to, on);
  };
  library.drop = [](Mat& mat) { mat = {}; };
  library.enqueue = [](const pm::Stream& on, const std::function<void()>& callback) {
    on.enqueue(callback);
  };
  library.synchronize = [](const pm::Stream& stream) { stream.synchronize(); };
  library.statistics = [] { return pm::BufferPool::default_pool().statistics(); };
  library.caught = [](const std::function<void()>& call) -> const char* {
    try {
      call();
    } catch (const pm::InvalidArgument&) {
      return "InvalidArgument";
    } catch (const pm::OutOfMemory&) {
      return "OutOfMemory";
    }
    return "nothing";
  };
  return library;
}
