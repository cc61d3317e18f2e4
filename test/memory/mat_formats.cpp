#include "core/checks.hpp"
#include "pitchmat/memory/mat.hpp"
#include "pitchmat/memory/transfer.hpp"

TEST_CASE("matrices of every format are laid out, filled and moved whole", "[mat]") {
  need_device();
  for_each_format([](auto format) {
    using T = typename decltype(format)::Element;
    constexpr int c = decltype(format)::channels;
    CAPTURE(sizeof(T), c);
    pm::Scalar<c> value;
    for (int i = 0; i < c; ++i) {
      value[i] = 100 + i;
    }
    const pm::PinnedMat<T, c> source({7, 3}, value);
    const pm::Mat<T, c> padded({7, 3}, pm::Rows::padded);
    pm::PinnedMat<T, c> back;
    pm::upload(source, padded);
    pm::download(padded, back);
    CHECK(padded.pitch() == 256);
    REQUIRE(back.pitch() == sizeof(T) * 7 * c);
    int wrong = 0;
    for (int i = 0; i < 7 * 3 * c; ++i) {
      wrong += static_cast<double>(back.data()[i]) != 100 + (i % c);
    }
    CHECK(wrong == 0);
  });
}
