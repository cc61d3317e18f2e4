#pragma once

#include <array>
#include <cstddef>

#include "pitchmat/core/config.hpp"

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

/// The attributes of a device that the library itself has no use for, in the driver's units.
struct DeviceLimits {
  std::size_t shared_memory_per_block = 0;
  int registers_per_block = 0;
  int warp_size = 0;
  std::size_t max_pitch = 0;
  int threads_per_block = 0;
  std::array<int, 3> block_size{};
  std::array<int, 3> grid_size{};
  int clock_rate = 0;
  std::size_t constant_memory = 0;
  std::size_t texture_alignment = 0;
  std::size_t texture_pitch_alignment = 0;
  bool kernel_timeout = false;
  bool integrated = false;
  bool maps_host_memory = false;
  int compute_mode = 0;
  int texture_1d = 0;
  int texture_1d_mipmap = 0;
  int texture_1d_linear = 0;
  std::array<int, 2> texture_2d{};
  std::array<int, 2> texture_2d_mipmap{};
  std::array<int, 3> texture_2d_linear{};
  std::array<int, 2> texture_2d_gather{};
  std::array<int, 3> texture_3d{};
  int texture_cubemap = 0;
  std::array<int, 2> texture_1d_layered{};
  std::array<int, 3> texture_2d_layered{};
  std::array<int, 2> texture_cubemap_layered{};
  int surface_1d = 0;
  std::array<int, 2> surface_2d{};
  std::array<int, 3> surface_3d{};
  std::array<int, 2> surface_1d_layered{};
  std::array<int, 3> surface_2d_layered{};
  int surface_cubemap = 0;
  std::array<int, 2> surface_cubemap_layered{};
  std::size_t surface_alignment = 0;
  bool concurrent_kernels = false;
  bool ecc = false;
  int pci_bus = 0;
  int pci_device = 0;
  int pci_domain = 0;
  bool tcc_driver = false;
  bool unified_addressing = false;
  int memory_clock_rate = 0;
  int memory_bus_width = 0;
};

}  // namespace detail
PITCHMAT_END_NAMESPACE
