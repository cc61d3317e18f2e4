// Puts a kernel of your own between the library's operations: a Sobel edge detector, which reads
// each pixel's neighbours and so is not an element-wise expression.
//
// The host back end cannot launch a __global__ function. There, a stream callback runs the same
// per-pixel function in a loop.

#include <cstdint>
#include <cstdio>
#include <string>

#include <pitchmat/pitchmat.hpp>

#include "support/program.hpp"

namespace pm = pitchmat;

namespace {

using Image = pm::View<const std::uint8_t>;
using Edges = pm::View<std::uint8_t>;

/// The strength of the edge in the 3x3 window whose top-left pixel is `(y, x)`.
PITCHMAT_HD std::uint8_t sobel(Image image, int y, int x) {
  int across = 0;
  int down = 0;
  for (int i = 0; i < 3; ++i) {
    const int weight = i == 1 ? 2 : 1;
    across += weight * (image(y + i, x + 2) - image(y + i, x));
    down += weight * (image(y + 2, x + i) - image(y, x + i));
  }
  return pm::saturate_cast<std::uint8_t>((across < 0 ? -across : across) +
                                         (down < 0 ? -down : down));
}

#ifdef PITCHMAT_HOST_BACKEND

void launch_sobel(Image image, Edges edges, const pm::Stream& stream) {
  stream.enqueue([=] {
    for (int y = 0; y < edges.rows(); ++y) {
      for (int x = 0; x < edges.cols(); ++x) {
        edges(y, x) = sobel(image, y, x);
      }
    }
  });
}

#else

// A View is a pointer, a size and a pitch, so a kernel takes it by value.
__global__ void sobel_kernel(Image image, Edges edges) {
  const auto x = static_cast<int>((blockIdx.x * blockDim.x) + threadIdx.x);
  const auto y = static_cast<int>((blockIdx.y * blockDim.y) + threadIdx.y);
  if (x < edges.cols() && y < edges.rows()) {
    edges(y, x) = sobel(image, y, x);
  }
}

void launch_sobel(Image image, Edges edges, const pm::Stream& stream) {
  const dim3 block(32, 8);
  const dim3 grid((edges.cols() + block.x - 1) / block.x, (edges.rows() + block.y - 1) / block.y);
  sobel_kernel<<<grid, block, 0, stream.get()>>>(image, edges);
  example::check(cudaGetLastError() == cudaSuccess, "the kernel to launch");
}

#endif

/// The edges of an image, inside a black border one pixel wide.
pm::Mat<std::uint8_t> find_edges(const pm::Mat<std::uint8_t>& image, const pm::Stream& stream) {
  pm::Mat<std::uint8_t> edges(image.size(), 0, stream);
  const auto inside = edges(pm::Rect{1, 1, image.cols() - 2, image.rows() - 2});
  // view(stream) ties the memory to the stream, so the matrices may be dropped before it runs.
  launch_sobel(image.view(stream), inside.view(stream), stream);
  return edges;
}

void outline_a_box() {
  const pm::Stream stream;
  const pm::Mat<std::uint8_t> image(pm::Size{20, 11}, 40, stream);
  pm::fill(200, image(pm::Rect{4, 3, 12, 5}), stream);

  pm::PinnedMat<std::uint8_t> edges;
  pm::download(find_edges(image, stream), edges, stream);
  stream.synchronize();

  std::string picture;
  for (int y = 0; y < edges.rows(); ++y) {
    for (int x = 0; x < edges.cols(); ++x) {
      picture += edges(y, x) > 127 ? '#' : '.';
    }
    picture += '\n';
  }
  std::fputs(picture.c_str(), stdout);
  const char* outline =
      "....................\n"
      "....................\n"
      "...##############...\n"
      "...##############...\n"
      "...##..........##...\n"
      "...##..........##...\n"
      "...##..........##...\n"
      "...##############...\n"
      "...##############...\n"
      "....................\n"
      "....................\n";
  example::check(picture == outline, "the outline of the box");
}

}  // namespace

int main() {
  return example::run("kernel", [] {
    std::printf("Running on: %s\n", example::require_device().c_str());
    outline_a_box();
  });
}
