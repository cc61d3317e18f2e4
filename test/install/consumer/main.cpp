// A user's program, which scripts/check_install.py builds in each way and whose output it checks.

#include <cstdint>
#include <iostream>
#include <vector>

#include <pitchmat/interop/print.hpp>
#include <pitchmat/memory/transfer.hpp>
#include <pitchmat/version.hpp>

#include "brighten.hpp"

namespace pm = pitchmat;

int main() {
  std::cout << "pitchmat " << PITCHMAT_VERSION << " on " << pm::backend_name << '\n';
  if (pm::Device::count() == 0) {
    std::cout << "no GPU\n";
    return 0;
  }
  const std::vector<std::uint8_t> pixels{0, 10, 100, 200};
  pm::Mat<std::uint8_t> image;
  pm::upload(pm::host_view(pixels, {4, 1}), image);
  std::cout << brighten(image) << '\n';
}
