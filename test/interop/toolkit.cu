// mdspan, Thrust and CUDA's pixel types share a file, because their headers are slow to compile.

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <thrust/execution_policy.h>
#include <thrust/fill.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#include <vector_types.h>
#ifdef __CUDACC__
#include <cub/device/device_reduce.cuh>
#endif

#include <catch2/matchers/catch_matchers_string.hpp>

#include <algorithm>
#include <numeric>
#include <type_traits>
#include <vector>

#include "memory/pixels.hpp"
#include "pitchmat/backend/for_each.hpp"
#include "pitchmat/interop/cuda_types.hpp"
#include "pitchmat/interop/mdspan.hpp"
#include "pitchmat/interop/thrust.hpp"
#include "support/support.hpp"

namespace {

using Catch::Matchers::ContainsSubstring;

template <class T, int C>
pm::Mat<T, C> padded(const std::vector<T>& values, pm::Size size) {
  const pm::Mat<T, C> mat(size, pm::Rows::padded);
  pm::upload(pm::host_view<C>(values, size), mat);
  return mat;
}

/// Swaps the ends of each pixel in a column, reading through an mdspan and writing through a
/// uchar3.
struct SwapEnds {
  pm::View<u8, 3> image;

  PITCHMAT_HD void operator()(std::int64_t y) const {
    const auto span = pm::to_mdspan(image);
    auto pixel = pm::to_cuda<uchar3>(image(static_cast<int>(y), 1));
    pixel.x = span(y, 1, 2);
    pixel.z = span(y, 1, 0);
    image(static_cast<int>(y), 1) = pm::from_cuda(pixel);
  }
};

template <class V, class T, int C>
constexpr bool views_as =
    std::is_same_v<decltype(pm::from_cuda(std::declval<V*>(), pm::Size{})), pm::View<T, C>>;

}  // namespace

TEST_CASE("Thrust sorts and sums a region, and leaves the rest", "[thrust][sanitize]") {
  need_device();
  const auto mat = padded<s32, 1>({12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1}, {4, 3});
  const auto range = pm::element_range(mat(pm::Rect{1, 0, 2, 3}).view());
  CHECK(range.size() == 6);
  thrust::sort(range.begin(), range.end());
  CHECK(elements_of(mat) == std::vector<s32>{12, 2, 3, 9, 8, 6, 7, 5, 4, 10, 11, 1});
  CHECK(thrust::reduce(range.begin(), range.end()) == 39);
}

TEST_CASE("Thrust writes whole pixels at a pitch that is no multiple of one", "[thrust]") {
  need_device();
  const auto bytes = padded<u8, 1>(std::vector<u8>(14, 0), {14, 1});
  const auto range = pm::pixel_range(pm::View<u8, 3>(bytes.data(), {2, 2}, 7));
  thrust::fill(range.begin() + 1, range.end(), pm::Pixel<u8, 3>{1, 2, 3});
  CHECK(elements_of(bytes) == std::vector<u8>{0, 0, 0, 1, 2, 3, 0, 1, 2, 3, 1, 2, 3, 0});
}

#ifdef __CUDACC__
TEST_CASE("a CUB algorithm reads a region", "[thrust]") {
  need_device();
  const auto mat = padded<s32, 2>({1, 2, 30, 40, 5, 6, 70, 80}, {2, 2});
  const auto range = pm::element_range(pm::View<const s32, 2>(mat.view().col(1)));
  const pm::Mat<s32> total({1, 1});
  const auto count = static_cast<int>(range.size());
  std::size_t bytes = 0;
  REQUIRE(cub::DeviceReduce::Sum(nullptr, bytes, range.begin(), total.data(), count) ==
          cudaSuccess);
  const pm::Mat<u8> scratch({static_cast<int>(bytes), 1});
  REQUIRE(cub::DeviceReduce::Sum(scratch.data(), bytes, range.begin(), total.data(), count) ==
          cudaSuccess);
  CHECK(elements_of(total) == std::vector<s32>{220});
}
#endif

TEST_CASE("a host view's iterators work on the host, even when it is empty", "[thrust]") {
  std::vector<s16> values{6, 5, 0, 4, 3, 0};
  const auto range = pm::element_range(pm::host_view(values, {3, 2}).col_range(0, 2));
  thrust::sort(range.begin(), range.end());
  CHECK(values == std::vector<s16>{3, 4, 0, 5, 6, 0});
  CHECK(range.begin()[2] == 5);
  CHECK(*--range.end() == 6);
  std::reverse(range.begin(), range.end());
  CHECK(values == std::vector<s16>{6, 5, 0, 4, 3, 0});

  const auto none = pm::pixel_range(pm::host_view(values, {3, 2}).col_range(1, 1));
  CHECK(std::distance(none.begin(), none.end()) == 0);
}

TEST_CASE("a view becomes an mdspan and comes back", "[mdspan]") {
  std::vector<f32> values(60);
  std::iota(values.begin(), values.end(), 0.F);
  const auto region = pm::host_view<3>(values, {5, 4})(pm::Rect{1, 2, 3, 2});
  const pm::Mdspan<f32, 3> span = pm::to_mdspan(region);
  CHECK(span.extent(0) == 2);
  CHECK(span.extent(1) == 3);
  CHECK(span(1, 2, 1) == 55);
  const auto back = pm::from_mdspan<3, pm::Space::host>(span);
  CHECK(back.data() == region.data());
  CHECK(back.size() == pm::Size{3, 2});
  CHECK(back.pitch() == 60);

  CHECK(pm::to_mdspan(pm::host_view(std::as_const(values), {10, 6}).col(3))(4, 0) == 43);
  CHECK(pm::from_mdspan(pm::to_mdspan(pm::View<f32>())).empty());
}

TEST_CASE("a row-major mdspan is a view, and other layouts are refused", "[mdspan]") {
  std::vector<s32> values(24);
  using Two = cuda::std::dextents<int, 2>;
  const auto view = pm::from_mdspan(cuda::std::mdspan<const s32, Two>(values.data(), 4, 6));
  STATIC_CHECK(std::is_same_v<decltype(view), const pm::View<const s32>>);
  CHECK(view.size() == pm::Size{6, 4});
  CHECK(view.continuous());

  const cuda::std::mdspan<s32, Two, cuda::std::layout_left> by_column(values.data(), 4, 6);
  CHECK_THROWS_WITH(pm::from_mdspan(by_column), ContainsSubstring("columns have a stride of 4"));
  const cuda::std::mdspan<s32, cuda::std::dextents<int, 3>> pairs(values.data(), 4, 3, 2);
  CHECK_THROWS_WITH(pm::from_mdspan<3>(pairs), ContainsSubstring("has 2 channels, not 3"));
}

TEST_CASE("a kernel uses an mdspan and CUDA's pixel types", "[mdspan][cuda_types][sanitize]") {
  need_device();
  const auto mat = padded<u8, 3>({1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}, {2, 2});
  const pm::Stream stream;
  pm::detail::backend::for_each(SwapEnds{mat.view(stream)}, 2, stream.get());
  CHECK(elements_of(mat, stream) == std::vector<u8>{1, 2, 3, 6, 5, 4, 7, 8, 9, 12, 11, 10});
}

TEST_CASE("pointers to CUDA's types become views", "[cuda_types]") {
  STATIC_CHECK(views_as<uchar3, u8, 3> && views_as<char2, s8, 2> && views_as<ushort4, u16, 4>);
  STATIC_CHECK(views_as<short1, s16, 1> && views_as<int3, s32, 3> && views_as<double2, f64, 2>);
  STATIC_CHECK(views_as<const float4, const f32, 4> && views_as<float, f32, 1>);
  STATIC_CHECK(views_as<__half, f16, 1> && views_as<__half2, f16, 2>);
  STATIC_CHECK(views_as<__nv_bfloat16, bf16, 1> && views_as<__nv_bfloat162, bf16, 2>);

  const std::vector<short3> pixels{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}, {10, 11, 12}};
  CHECK(pm::from_cuda<pm::Space::host>(pixels.data(), {2, 2})(1, 0, 2) == 9);
  CHECK(pm::from_cuda<pm::Space::host>(pixels.data(), {1, 2}, 18)(1, 0, 0) == 10);
  CHECK(pm::from_cuda(__floats2half2_rn(0.5F, -2))[1].bits() == 0xC000);
  CHECK(pm::to_cuda<float4>(pm::Pixel{1.F, 2.F, 3.F, 4.F}).w == 4);
}

TEST_CASE("a view gives a pointer to CUDA's type only if it is aligned for it", "[cuda_types]") {
  std::vector<float4> pixels(4, {1, 2, 3, 4});
  auto* floats = reinterpret_cast<f32*>(pixels.data());
  using Image = pm::HostView<f32, 4>;
  CHECK(pm::to_cuda<float4>(Image(floats + 4, {1, 2}, 32)) == &pixels[1]);
  CHECK_THROWS_WITH(pm::to_cuda<float4>(Image(floats + 1, {1, 2})),
                    ContainsSubstring("the address is not a multiple of the 16 bytes"));
  CHECK_THROWS_WITH(pm::to_cuda<float4>(Image(floats, {1, 2}, 20)),
                    ContainsSubstring("the pitch 20"));
}
