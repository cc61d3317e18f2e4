#include "support/check.hpp"

namespace {

template <class T, int C, int MaskChannels>
void check_copy() {
  check<T, T, C, MaskChannels>(OPERATION(pm::copy(a, to, stream)), REFERENCE(in.a));
}

}  // namespace

TEMPLATE_TEST_CASE("copy moves every value", "[copy]", EVERY_DEPTH) {
  check_copy<TestType, 1, 0>();
  check_copy<TestType, 2, 0>();
  check_copy<TestType, 3, 0>();
  check_copy<TestType, 4, 0>();
}

TEMPLATE_TEST_CASE("a masked copy leaves the other pixels alone", "[copy]", EVERY_DEPTH) {
  check_copy<TestType, 1, 1>();
  check_copy<TestType, 2, 1>();
  check_copy<TestType, 3, 1>();
  check_copy<TestType, 4, 1>();
  check_copy<TestType, 3, 3>();
}

TEST_CASE("copy keeps the payload of a NaN", "[copy]") {
  need_device();
  const pm::PinnedMat<f16> from(pm::Size{40, 1}, 0);
  from(0, 9) = f16::from_bits(0xFD01);
  pm::Mat<f16> a;
  pm::Mat<f16> b;
  pm::PinnedMat<f16> back;
  pm::copy(from, a);
  pm::copy(a, b);
  pm::copy(b, back);
  CHECK(back(0, 9).bits() == 0xFD01);
}

TEST_CASE("a masked copy zeroes the rest of a matrix that it allocates", "[copy][sanitize]") {
  need_device();
  const Image<u8> from{1, 2, 3};
  const Image<u8> mask{255, 0, 1};
  const pm::Stream stream;
  for (int round = 0; round < 3; ++round) {
    static_cast<void>(pm::Mat<u8>(pm::Size{3, 1}, 9, stream));
    pm::Mat<u8> fresh;
    pm::copy(from.mat, pm::masked(fresh, mask.mat), stream);
    CHECK(values_of(fresh) == Values{1, 0, 3});
  }
  Image<u8> nines{9, 9, 9};
  pm::copy(from.mat, pm::masked(nines.mat, mask.mat));
  CHECK(nines.values() == Values{1, 9, 3});
}
