#pragma once

// A PNG writer that needs no library, because it does not compress.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "frames.hpp"
#include "output_file.hpp"

namespace example {
namespace detail {

using Bytes = std::vector<std::uint8_t>;

inline void append_big_endian(Bytes& bytes, std::size_t value) {
  for (const int shift : {24, 16, 8, 0}) {
    bytes.push_back(static_cast<std::uint8_t>(value >> shift));
  }
}

inline std::uint32_t crc32(const Bytes& bytes) {
  static const auto table = [] {
    std::array<std::uint32_t, 256> entries{};
    for (std::uint32_t byte = 0; byte < entries.size(); ++byte) {
      std::uint32_t value = byte;
      for (int bit = 0; bit < 8; ++bit) {
        value = (value >> 1) ^ ((value & 1) * 0xedb88320);
      }
      entries[byte] = value;
    }
    return entries;
  }();
  std::uint32_t crc = 0xffffffff;
  for (const std::uint8_t byte : bytes) {
    crc = table[(crc ^ byte) & 0xff] ^ (crc >> 8);
  }
  return ~crc;
}

inline std::uint32_t adler32(const Bytes& bytes) {
  constexpr std::uint32_t modulus = 65521;
  std::uint32_t low = 1;
  std::uint32_t high = 0;
  for (const std::uint8_t byte : bytes) {
    low = (low + byte) % modulus;
    high = (high + low) % modulus;
  }
  return (high << 16) | low;
}

inline void write_chunk(OutputFile& file, std::string_view type, const Bytes& data) {
  Bytes length;
  append_big_endian(length, data.size());
  Bytes body(type.size() + data.size());
  std::copy(data.begin(), data.end(), std::copy(type.begin(), type.end(), body.begin()));
  append_big_endian(body, crc32(body));
  file.write(length.data(), length.size());
  file.write(body.data(), body.size());
}

/// Writes a zlib stream of stored blocks, a chunk for each.
inline void write_stored(OutputFile& file, const Bytes& data) {
  constexpr std::size_t longest_block = 65535;
  write_chunk(file, "IDAT", {0x78, 0x01});
  for (std::size_t at = 0; at < data.size(); at += longest_block) {
    const std::size_t length = std::min(longest_block, data.size() - at);
    const std::size_t is_last = at + length == data.size() ? 1 : 0;
    Bytes block;
    for (const std::size_t field : {is_last, length, length >> 8, ~length, ~length >> 8}) {
      block.push_back(static_cast<std::uint8_t>(field));
    }
    block.insert(block.end(), data.data() + at, data.data() + at + length);
    write_chunk(file, "IDAT", block);
  }
  Bytes checksum;
  append_big_endian(checksum, adler32(data));
  write_chunk(file, "IDAT", checksum);
}

}  // namespace detail

/// Writes one packed frame as a PNG picture.
inline void write_png(OutputFile& file, const std::uint8_t* pixels, FrameShape shape) {
  const int channels = shape.format.channels;
  detail::Bytes rows;
  for (int y = 0; y < shape.size.height; ++y) {
    rows.push_back(0);  // The row's filter: none.
    for (int x = 0; x < shape.size.width; ++x, pixels += channels) {
      for (int c = 0; c < channels; ++c) {
        rows.push_back(pixels[shape.format.blue_first ? channels - 1 - c : c]);
      }
    }
  }

  detail::Bytes header;
  detail::append_big_endian(header, static_cast<std::size_t>(shape.size.width));
  detail::append_big_endian(header, static_cast<std::size_t>(shape.size.height));
  const int bit_depth = 8;
  const int colour_type = channels == 3 ? 2 : 0;
  for (const int field : {bit_depth, colour_type, 0, 0, 0}) {
    header.push_back(static_cast<std::uint8_t>(field));
  }

  file.write("\x89PNG\r\n\x1a\n", 8);
  detail::write_chunk(file, "IHDR", header);
  detail::write_stored(file, rows);
  detail::write_chunk(file, "IEND", {});
}

}  // namespace example
