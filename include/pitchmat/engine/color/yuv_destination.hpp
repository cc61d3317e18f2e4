#pragma once

#include <cstddef>
#include <cstdint>

#include "pitchmat/core/config.hpp"
#include "pitchmat/core/geometry.hpp"
#include "pitchmat/core/meta.hpp"
#include "pitchmat/core/pixel.hpp"
#include "pitchmat/core/saturate.hpp"
#include "pitchmat/engine/binding.hpp"
#include "pitchmat/engine/destination.hpp"
#include "pitchmat/engine/lower.hpp"
#include "pitchmat/engine/map.hpp"
#include "pitchmat/engine/pack.hpp"
#include "pitchmat/engine/plan.hpp"
#include "pitchmat/engine/readers.hpp"
#include "pitchmat/engine/tile.hpp"
#include "pitchmat/engine/writers.hpp"
#include "pitchmat/expr/color/yuv.hpp"

// A 4:2:0 frame as a destination. The element-wise kernel runs over the chroma's rows and columns,
// and each of its units is a quad: the two by two pixels that share a chroma sample.

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

/// Reads quads of another reader's pixels.
template <class Reader>
struct QuadReader {
  static constexpr int unit_bytes = 4 * Reader::unit_bytes;
  static constexpr int longest_pack = divide_up(Reader::longest_pack, 2);
  static constexpr unsigned access_pattern = Reader::access_pattern;

  template <int N>
  struct Fetched {
    FetchedBy<Reader, 2 * N> rows[2];
  };

  Reader reader;

  template <int N>
  [[nodiscard]] bool aligned(int y, std::int64_t x) const {
    return reader.template aligned<2 * N>(2 * y, 2 * x) &&
           reader.template aligned<2 * N>((2 * y) + 1, 2 * x);
  }

  template <int N, AccessMode How>
  [[nodiscard]] PITCHMAT_HD Fetched<N> fetch(int y, std::int64_t x) const {
    return {{reader.template fetch<2 * N, How>(2 * y, 2 * x),
             reader.template fetch<2 * N, How>((2 * y) + 1, 2 * x)}};
  }
};

template <class Reader>
inline constexpr bool has_costly_units<QuadReader<Reader>> = true;

/// Writes quads to a plane of luma, and to one plane of U and V or one of each.
template <int ChromaPlanes>
struct QuadWriter : Unconstrained, Unmasked {
  static constexpr int unit_bytes = 6;
  static constexpr int longest_pack = units_per_pack(2);
  static constexpr int chroma_channels = 2 / ChromaPlanes;

  template <int N>
  struct Values {
    Pack<std::uint8_t, 2 * N> luma[2];
    Pack<std::uint8_t, N * chroma_channels> chroma[ChromaPlanes];
  };

  Units<unsigned char, std::uint8_t, 2> luma[2];  ///< The even rows, and the odd ones.
  Units<unsigned char, std::uint8_t, chroma_channels> chroma[ChromaPlanes];
  YuvEncoder encoder;
  bool averages;

  template <int N, AccessMode How>
  PITCHMAT_HD void store(int y, std::int64_t x, Nothing /*prepared*/,
                         const Values<N>& values) const {
    store_pack<How>(luma[0].address(y, x), values.luma[0]);
    store_anywhere<N, How>(luma[1], y, x, values.luma[1]);
    PITCHMAT_UNROLL
    for (int p = 0; p < ChromaPlanes; ++p) {
      store_anywhere<N, How>(chroma[p], y, x, values.chroma[p]);
    }
  }

 private:
  /// The packs follow the even rows of luma, and other rows may lie differently.
  template <int N, AccessMode How, class Rows, class P>
  static PITCHMAT_HD void store_anywhere(const Rows& rows, int y, std::int64_t x, const P& pack) {
    if (rows.template aligned<N>(y, x)) {
      store_pack<How>(rows.address(y, x), pack);
    } else {
      store_pack<AccessMode::narrow>(rows.address(y, x), pack);
    }
  }
};

template <int N, int ChromaPlanes, class Reader, class Fetched>
PITCHMAT_HD auto values_for(const QuadWriter<ChromaPlanes>& writer, const QuadReader<Reader>& quads,
                            const Fetched& fetched) {
  typename QuadWriter<ChromaPlanes>::template Values<N> values{};
  PITCHMAT_UNROLL
  for (int i = 0; i < N; ++i) {
    Pixel<std::int32_t, 3> sum{};
    PITCHMAT_UNROLL
    for (int corner = 0; corner < 4; ++corner) {
      const int column = (2 * i) + (corner % 2);
      const auto unit = quads.reader.template at<2 * N>(fetched.rows[corner / 2], column);
      const int weight = writer.averages ? 1 : (corner == 0 ? 4 : 0);
      Pixel<std::int32_t, 3> color;
      PITCHMAT_UNROLL
      for (int c = 0; c < 3; ++c) {
        color[c] = saturate_cast<std::uint8_t>(channel_of(unit, c));
        sum[c] += weight * color[c];
      }
      values.luma[corner / 2].set(column, static_cast<std::uint8_t>(writer.encoder.luma(color)));
    }
    PITCHMAT_UNROLL
    for (int c = 0; c < 2; ++c) {
      values.chroma[c % ChromaPlanes].set(
          ChromaPlanes == 2 ? i : (2 * i) + c,
          saturate_cast<std::uint8_t>(writer.encoder.chroma(c, sum)));
    }
  }
  return values;
}

/// The planes of a 4:2:0 frame, which take pixels of `C` channels.
template <int C, int ChromaPlanes>
struct YuvDestination {
  using Element = std::uint8_t;
  static constexpr int channels = C;
  static constexpr bool by_pixel = true;

  MatrixDestination<std::uint8_t, 1> luma;
  MatrixDestination<std::uint8_t, 2 / ChromaPlanes> chroma[ChromaPlanes];
  YuvEncoder encoder;
  bool averages;  ///< Whether a quad's chroma is its mean, or else that of its first pixel.

  DestinationInfo describe(const char* /*operation*/) {
    DestinationInfo info{{&luma.output}, 1 + ChromaPlanes};
    for (int p = 0; p < ChromaPlanes; ++p) {
      info.outputs[1 + p] = &chroma[p].output;
    }
    info.subsampled = true;
    return info;
  }

  template <int Flat>
  QuadWriter<ChromaPlanes> lower(Binding& binding) const {
    unsigned char* const first = binding.write(luma.output);
    const std::size_t pitch = luma.output.view().pitch();
    QuadWriter<ChromaPlanes> writer{{}, {},      {{first, 2 * pitch}, {first + pitch, 2 * pitch}},
                                    {}, encoder, averages};
    for (int p = 0; p < ChromaPlanes; ++p) {
      writer.chroma[p] = {binding.write(chroma[p].output), chroma[p].output.view().pitch()};
    }
    return writer;
  }
};

template <int C, int ChromaPlanes>
inline constexpr bool needs_map_tile<YuvDestination<C, ChromaPlanes>> = true;

template <int C, int ChromaPlanes>
inline constexpr bool can_be_masked<YuvDestination<C, ChromaPlanes>> = false;

template <class Node, int C, int ChromaPlanes>
auto make_tile(const Node& node, const YuvDestination<C, ChromaPlanes>& target, Size size,
               Binding& binding, PlanCache* plans = nullptr) {
  const auto writer = target.template lower<whole_pixels>(binding);
  const auto pixels = binding.with_nonlocal_reads(
      [&] { return lower<RealFor<Node, std::uint8_t>, whole_pixels>(node, binding); });
  const QuadReader<Bare<decltype(pixels)>> reader{pixels};
  using Tile = MapTile<Bare<decltype(reader)>, Bare<decltype(writer)>>;
  return Tile{
      choose_plan({size.height / 2, size.width / 2}, false, writer.luma[0].anchor(), Tile::policy,
                  {{&reader, &pack_is_aligned<Tile::pack, Bare<decltype(reader)>>}}, plans),
      reader, writer};
}

}  // namespace detail
PITCHMAT_END_NAMESPACE
