#pragma once

#include <cstddef>
#include <cstdint>

#include "pitchmat/analysis/driver.hpp"
#include "pitchmat/backend/atomics.hpp"
#include "pitchmat/backend/bits.hpp"
#include "pitchmat/backend/block.hpp"
#include "pitchmat/backend/launch.hpp"
#include "pitchmat/core/config.hpp"
#include "pitchmat/core/depth.hpp"
#include "pitchmat/core/error.hpp"
#include "pitchmat/core/geometry.hpp"
#include "pitchmat/core/meta.hpp"

// The union-find behind connected components and Canny's hysteresis, in two launches.
//
// The image is a bitmap, with 32 pixels of a row in each word. A node is a run of set bits in one
// word, and its number is 16 times the word's index plus the run's ordinal, so numbers are in row
// order. Uniting two sets makes the lower root the parent, so without seeds a set's root is its
// first run, in whatever order the threads work. With seeds only the sets matter. A tile then
// counts the runs on its border as the lower ones, so the others may get a parent with a higher
// number.
//   UniteTiles     unites the runs inside each tile in shared memory, and stores their roots
//   UniteBorders   unites the runs that touch across the tiles' borders, in global memory

PITCHMAT_BEGIN_NAMESPACE

/// Which pixels touch: those that share a side, or also those that share a corner.
enum class Connectivity : std::uint8_t { four = 4, eight = 8 };

namespace detail {

inline constexpr int most_runs_in_word = 16;

/// The root, which is no node, of every set that has a seed in it.
inline constexpr std::int32_t seeded = -1;

/// The first bit of each run.
PITCHMAT_HD inline std::uint32_t run_starts(std::uint32_t word) {
  return word & ~(word << 1);
}

/// The ordinal of the run that has this bit.
PITCHMAT_HD inline int run_at(std::uint32_t word, int bit) {
  return backend::count_bits(run_starts(word) << (31 - bit)) - 1;
}

/// Calls `visit(node, bits)` for each run of the word with that index.
template <class Visit>
PITCHMAT_DEVICE void for_each_bit_run(std::uint32_t index, std::uint32_t word, const Visit& visit) {
  PITCHMAT_NO_UNROLL
  for (auto node = static_cast<std::int32_t>(index * most_runs_in_word); word != 0; ++node) {
    // Adding the lowest bit carries through its run.
    const std::uint32_t rest = word & (word + (word & (0 - word)));
    visit(node, word ^ rest);
    word = rest;
  }
}

/// The most runs in a tile.
inline constexpr int most_runs_in_tile = 4096;

/// Each node's parent. In global memory all words' first runs are together, then their second runs,
/// and so on, so that an ordinary image touches little of it. In shared memory a tile's runs are
/// numbered without gaps, and a number's higher bits only put it in order.
template <bool InShared>
struct Forest {
  std::int32_t* parents;
  std::uint32_t words;  ///< Of the image. Not used in shared memory.

  [[nodiscard]] PITCHMAT_HD std::int32_t& parent(std::int32_t node) const {
    const auto number = static_cast<std::uint32_t>(node);
    return parents[InShared ? number % most_runs_in_tile
                            : (number % most_runs_in_word * words) + (number / most_runs_in_word)];
  }

  /// Also points each node on the way at its grandparent, which keeps every path short: without
  /// that, a spiral would take time with the square of its length.
  [[nodiscard]] PITCHMAT_HD std::int32_t find(std::int32_t node) const {
    std::int32_t above = node == seeded ? node : read(node);
    while (above != node && above != seeded) {
      const std::int32_t next = read(above);
      if (next != above) {
        backend::atomic_min(&parent(node), next);
      }
      node = above;
      above = next;
    }
    return above;
  }

  /// In shared memory it climbs both paths in one loop, and points each node that it leaves at the
  /// other path. The threads of a warp then stay together: on an H100 Canny at 3840x2160 took
  /// 43.0 us against 44.8. Paths in global memory may be long, and need the halving in `find`.
  PITCHMAT_HD void unite(std::int32_t a, std::int32_t b) const {
    a = InShared ? read(a) : find(a);
    b = InShared ? read(b) : find(b);
    while (a != b) {
      const std::int32_t later = greatest(a, b);
      b = least(a, b);
      if constexpr (InShared) {
        const std::int32_t was = backend::atomic_min(&parent(later), b);
        a = was == later ? b : was;
      } else {
        const std::int32_t was = backend::atomic_compare_swap(&parent(later), later, b);
        a = was == later ? b : find(was);
      }
    }
  }

 private:
  // In shared memory this is an atomic that changes nothing, since compute-sanitizer's racecheck
  // takes a load beside another thread's atomic for a race.
  [[nodiscard]] PITCHMAT_HD std::int32_t read(std::int32_t node) const {
    return InShared ? backend::atomic_min(&parent(node), highest<std::int32_t>)
                    : backend::atomic_load(&parent(node));
  }
};

/// A word, and those round it that hold its pixels' neighbours in its own row and the one above.
struct WordsAround {
  std::uint32_t own;
  std::uint32_t left;
  std::uint32_t right;
  std::uint32_t up;
  std::uint32_t up_left;
  std::uint32_t up_right;

  template <class WordAt>
  static PITCHMAT_DEVICE WordsAround of(const WordAt& at) {
    return {at(0, 0), at(-1, 0), at(1, 0), at(0, -1), at(-1, -1), at(1, -1)};
  }

  // Each of these has a pixel's neighbour in that pixel's place.
  [[nodiscard]] PITCHMAT_HD std::uint32_t west() const { return (own << 1) | (left >> 31); }
  [[nodiscard]] PITCHMAT_HD std::uint32_t east() const { return (own >> 1) | (right << 31); }
  [[nodiscard]] PITCHMAT_HD std::uint32_t north_west() const { return (up << 1) | (up_left >> 31); }
  [[nodiscard]] PITCHMAT_HD std::uint32_t north_east() const {
    return (up >> 1) | (up_right << 31);
  }
};

/// Calls `link(ordinal, dx, dy, other)` for enough pairs of touching runs to join them all. The
/// first run is in `bits.own` and touches with a pixel of `from`, and the other in the word that is
/// `dx` to the right and `dy` down.
template <class Link>
PITCHMAT_DEVICE void for_each_link(std::uint32_t from, const WordsAround& bits,
                                   Connectivity connectivity, const Link& link) {
  const std::uint32_t own = bits.own & from;
  const std::uint32_t by_corner = connectivity == Connectivity::eight ? own & ~bits.up : 0;

  // A link is left out where the pixels beside it make the same one. One loop takes all four kinds,
  // so that the threads of a warp unite together.
  bool to_west = (own & bits.west() & 1) != 0;
  std::uint32_t to_north = own & bits.up & ~(bits.west() & bits.north_west());
  std::uint32_t to_north_west = by_corner & bits.north_west() & ~bits.west();
  std::uint32_t to_north_east = by_corner & bits.north_east() & ~bits.east();
  while (to_west || (to_north | to_north_west | to_north_east) != 0) {
    int bit = 0;
    int step = -1;
    const int dy = to_west ? 0 : -1;
    const auto take = [&](std::uint32_t& links, int direction) {
      bit = backend::lowest_bit(links);
      links &= links - 1;
      step = direction;
    };
    if (to_west) {
      to_west = false;
    } else if (to_north != 0) {
      take(to_north, 0);
    } else if (to_north_west != 0) {
      take(to_north_west, -1);
    } else {
      take(to_north_east, 1);
    }
    const int other = bit + step;
    const int dx = ((other + 32) / 32) - 1;
    const std::uint32_t before = dy == 0 ? bits.left : bits.up_left;
    link(run_at(bits.own, bit), dx, dy, dx > 0 ? 0 : run_at(dx < 0 ? before : bits.up, other & 31));
  }
}

/// A bitmap, and the sets of its runs, in global memory.
struct RunSets {
  static constexpr int tile_words = 8;
  static constexpr int tile_rows = 32;
  static constexpr int tile_threads = tile_words * tile_rows;

  Size size;
  int across;  ///< The words in a row. Bits past the row's end are clear.
  std::uint32_t* bits;
  /// What each word's tile has found. Without seeds, that is a bit for each ordinal whose run is a
  /// root. With them, it is the bits of the runs that are seeded.
  std::uint32_t* marks;
  /// With seeds, the bits of the runs that are not seeded in their tile, but lead to its border.
  std::uint32_t* undecided;
  Forest<false> forest;  ///< With seeds, it has only the undecided runs and those on a border.

  [[nodiscard]] PITCHMAT_HD int tiles_across() const { return divide_up(across, tile_words); }

  [[nodiscard]] std::uint32_t tiles() const {
    return static_cast<std::uint32_t>(tiles_across() * divide_up(size.height, tile_rows));
  }

  /// The column and row of a tile's first word.
  [[nodiscard]] PITCHMAT_HD Point origin_of(std::uint32_t tile) const {
    const auto count = static_cast<std::uint32_t>(tiles_across());
    return {static_cast<int>(tile % count * tile_words),
            static_cast<int>(tile / count * tile_rows)};
  }

  [[nodiscard]] PITCHMAT_HD bool has_word(int x, int y) const {
    return x >= 0 && x < across && y >= 0 && y < size.height;
  }

  [[nodiscard]] PITCHMAT_HD std::int32_t node(int x, int y, int ordinal) const {
    return (((y * across) + x) * most_runs_in_word) + ordinal;
  }
};

/// Where `RunSets` lie in a piece of scratch memory: a little over 2 bytes for each pixel.
class RunSetsLayout {
 public:
  /// The number of words in the bitmap. Throws if their runs cannot all be numbered.
  static std::uint32_t checked_words(const char* operation, Size size) {
    check_countable(operation, size);
    const std::int64_t words = divide_up<std::int64_t>(size.width, 32) * size.height;
    constexpr int most = (1 << 26) - 4;  // Leaves room for a pack past the end of the longest row.
    if (words > most) {
      throw_invalid_argument(operation, size, " is too large: the limit is ", most,
                             " words of 32 pixels, with each row starting a new one");
    }
    return static_cast<std::uint32_t>(words);
  }

  RunSetsLayout(const char* operation, Size size, ScratchLayout& layout)
      : size_(size),
        words_(checked_words(operation, size)),
        bits_(layout.add<std::uint32_t>(words_)),
        marks_(layout.add<std::uint32_t>(words_)),
        undecided_(layout.add<std::uint32_t>(words_)),
        parents_(layout.add<std::int32_t>(most_runs())) {}

  [[nodiscard]] std::uint32_t words() const { return words_; }

  [[nodiscard]] std::size_t most_runs() const {
    return std::size_t{words_} * divide_up(least(size_.width, 32), 2);
  }

  [[nodiscard]] RunSets in(void* memory) const {
    return {size_,
            divide_up(size_.width, 32),
            bits_.in(memory),
            marks_.in(memory),
            undecided_.in(memory),
            {parents_.in(memory), words_}};
  }

 private:
  Size size_;
  std::uint32_t words_;
  ScratchLayout::Array<std::uint32_t> bits_;
  ScratchLayout::Array<std::uint32_t> marks_;
  ScratchLayout::Array<std::uint32_t> undecided_;
  ScratchLayout::Array<std::int32_t> parents_;
};

/// A word of the bitmap, and those of its bits that are seeds.
struct SeededWord {
  std::uint32_t bits;
  std::uint32_t seeds;
};

/// `source(x, y)` gives the `SeededWord` in that column of words and that row. `Source::has_seeds`
/// says whether it can have any.
///
/// A thread loads a word and lists its runs. From then on the threads share that list, since most
/// words of a picture have far fewer runs than the fullest in their warp.
template <class Source>
struct UniteTiles {
  static constexpr int threads = RunSets::tile_threads;
  static constexpr int resident_blocks = 4;
  static constexpr int across = RunSets::tile_words;
  static_assert(threads * most_runs_in_word == most_runs_in_tile);

  /// With seeds, this is added to the number of a run that is not on the tile's border. A set whose
  /// root has it is enclosed by the tile, and so can reach no other seed.
  static constexpr std::int32_t enclosed = most_runs_in_tile;

  struct Shared {
    std::uint32_t bits[threads];
    std::uint16_t ahead[threads];             ///< The runs in earlier words.
    std::uint16_t starts[most_runs_in_tile];  ///< Each run's first bit in the tile.
    std::int32_t parents[most_runs_in_tile];
  };

  Source source;
  RunSets sets;
  Connectivity connectivity;

  PITCHMAT_DEVICE void operator()(const backend::ThreadBlock<threads>& block) const {
    Shared& shared = *block.template shared<Shared>();
    const Point origin = sets.origin_of(block.index());
    backend::PerThread<SeededWord, threads> words;
    const int runs = block.scan(
        [&](int thread) {
          words[thread] = start_word(place(origin, thread));
          return backend::count_bits(run_starts(words[thread].bits));
        },
        [&](int thread, int ahead) { list_runs(shared, thread, words[thread], ahead); });
    block.each([&](int thread) {
      for (int node = thread; node < runs; node += threads) {
        link_run(shared, node);
      }
    });
    block.finally([&](int thread) {
      for (int node = thread; node < runs; node += threads) {
        store_root(shared, origin, node);
      }
    });
  }

 private:
  struct Run {
    std::uint32_t word;
    std::uint32_t bits;
  };

  static PITCHMAT_HD Point place(Point origin, std::uint32_t word) {
    return {origin.x + static_cast<int>(word % across), origin.y + static_cast<int>(word / across)};
  }

  /// The bits of a word that are on the tile's border. Without seeds, all count as that.
  static PITCHMAT_HD std::uint32_t border_of(std::uint32_t word) {
    if (!Source::has_seeds || word < across || word >= threads - across) {
      return ~0U;
    }
    return (word % across == 0 ? 1U : 0) | (word % across == across - 1 ? 1U << 31 : 0);
  }

  static PITCHMAT_HD Run run_of(const Shared& shared, int node) {
    const std::uint32_t start = shared.starts[node];
    const std::uint32_t bits = shared.bits[start / 32];
    return {start / 32, bits & ~(bits + (1U << (start % 32)))};
  }

  /// Also stores the word, with no marks yet.
  [[nodiscard]] PITCHMAT_HD SeededWord start_word(Point at) const {
    if (!sets.has_word(at.x, at.y)) {
      return {};
    }
    const SeededWord word = source(at.x, at.y);
    const int index = (at.y * sets.across) + at.x;
    sets.bits[index] = word.bits;
    sets.marks[index] = 0;
    if constexpr (Source::has_seeds) {
      sets.undecided[index] = 0;
    }
    return word;
  }

  static PITCHMAT_DEVICE void list_runs(Shared& shared, int thread, SeededWord word, int ahead) {
    shared.bits[thread] = word.bits;
    shared.ahead[thread] = static_cast<std::uint16_t>(ahead);
    for_each_bit_run(0, word.bits, [&](std::int32_t ordinal, std::uint32_t run) {
      const std::int32_t node = ahead + ordinal;
      const std::int32_t own = (run & border_of(thread)) != 0 ? node : node + enclosed;
      shared.starts[node] = static_cast<std::uint16_t>((32 * thread) + backend::lowest_bit(run));
      shared.parents[node] = (run & word.seeds) != 0 ? seeded : own;
    });
  }

  PITCHMAT_DEVICE void link_run(Shared& shared, int node) const {
    const Run run = run_of(shared, node);
    const auto word = static_cast<int>(run.word);
    const auto around = WordsAround::of([&](int dx, int dy) {
      const int x = static_cast<int>(run.word % across) + dx;
      const int other = word + (dy * across) + dx;
      return x >= 0 && x < across && other >= 0 ? shared.bits[other] : 0;
    });
    for_each_link(run.bits, around, connectivity, [&](int /*ordinal*/, int dx, int dy, int other) {
      Forest<true>{shared.parents, 0}.unite(node, shared.ahead[word + (dy * across) + dx] + other);
    });
  }

  PITCHMAT_HD void store_root(Shared& shared, Point origin, int node) const {
    const auto in_image = [&](int number) {
      const std::uint32_t word = shared.starts[number] / 32U;
      const Point at = place(origin, word);
      return sets.node(at.x, at.y, number - shared.ahead[word]);
    };
    const std::int32_t root = Forest<true>{shared.parents, 0}.find(node);
    if (Source::has_seeds && root >= enclosed) {
      return;
    }
    const Run run = run_of(shared, node);
    const std::int32_t own = in_image(node);
    const std::int32_t word = own / most_runs_in_word;
    if constexpr (Source::has_seeds) {
      backend::atomic_or(&(root == seeded ? sets.marks : sets.undecided)[word], run.bits);
    } else if (root == node) {
      backend::atomic_or(&sets.marks[word], 1U << (own % most_runs_in_word));
    }
    if (root != seeded || (run.bits & border_of(run.word)) != 0) {
      sets.forest.parent(own) = root == seeded ? seeded : in_image(root);
    }
  }
};

/// A block takes a tile. Its first two warps take the words down the left and the right side, and
/// the third those of the top row, a byte for each thread.
struct UniteBorders {
  static constexpr int threads = 3 * RunSets::tile_rows;

  RunSets sets;
  Connectivity connectivity;

  PITCHMAT_DEVICE void operator()(std::uint32_t block, std::uint32_t thread) const {
    constexpr int across = RunSets::tile_words;
    const auto side = static_cast<int>(thread / RunSets::tile_rows);
    const auto lane = static_cast<int>(thread % RunSets::tile_rows);
    const bool on_top = side == 2;
    const int column = on_top ? lane / 4 : side * (across - 1);
    const Point origin = sets.origin_of(block);
    const int x = origin.x + column;
    const int y = origin.y + (on_top ? 0 : lane);
    if (!on_top && lane == 0) {
      return;
    }
    const auto around = WordsAround::of([&](int dx, int dy) {
      return sets.has_word(x + dx, y + dy) ? sets.bits[((y + dy) * sets.across) + x + dx] : 0;
    });
    // Down a side, only the outermost pixel can have a link to another tile.
    const std::uint32_t from = on_top ? 0xFFU << (8 * (lane % 4)) : 1U << (31 * side);
    for_each_link(from, around, connectivity, [&](int ordinal, int dx, int dy, int other) {
      if (column + dx < 0 || column + dx >= across || (on_top && dy != 0)) {
        sets.forest.unite(sets.node(x, y, ordinal), sets.node(x + dx, y + dy, other));
      }
    });
  }
};

/// Fills in the sets of a bitmap that is not empty.
template <class Source>
void queue_union_find(const Source& source, const RunSets& sets, Connectivity connectivity,
                      const Call& call) {
  using Tiles = UniteTiles<Source>;
  using Borders = DependentOn<UniteBorders, Source>;
  queue_blocks(Tiles{source, sets, connectivity}, sets.tiles(), sizeof(typename Tiles::Shared),
               call);
  if (sets.tiles() > 1) {
    backend::launch<Borders::threads>(Borders{sets, connectivity}, sets.tiles(), call.device(),
                                      call.stream());
  }
}

}  // namespace detail
PITCHMAT_END_NAMESPACE
