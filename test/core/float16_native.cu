#include <catch2/catch_template_test_macros.hpp>

#include "pitchmat/core/float16.hpp"
#include "pitchmat/core/pixel.hpp"
#include "support/support.hpp"

#ifdef __CUDACC__
#include <cuda_bf16.h>
#include <cuda_fp16.h>

TEST_CASE("Half converts to and from __half bit for bit", "[float16]") {
  const f16 ours = __float2half(-1.5F);
  CHECK(ours.bits() == 0xBE00);
  const __half theirs = f16::from_bits(0x7C01);
  CHECK(static_cast<__half_raw>(theirs).x == 0x7C01);
  CHECK(__half2float(f16(0.25)) == 0.25F);
}

TEST_CASE("BFloat16 converts to and from __nv_bfloat16 bit for bit", "[float16]") {
  const bf16 ours = __float2bfloat16(-1.5F);
  CHECK(ours.bits() == 0xBFC0);
  const __nv_bfloat16 theirs = bf16::from_bits(0x7F81);
  CHECK(static_cast<__nv_bfloat16_raw>(theirs).x == 0x7F81);
  CHECK(__bfloat162float(bf16(0.25)) == 0.25F);
}
#endif

TEMPLATE_TEST_CASE("16-bit floats compute in float, with CUDA's operators in sight", "[float16]",
                   f16, bf16) {
  const TestType a(256);
  const TestType b(0.0625);
  CHECK(pm::Pixel{a + b, a - b, a * a, b / a} ==
        pm::Pixel{256.0625F, 255.9375F, 65536.F, 0x1p-12F});
  CHECK(pm::Pixel{-a, +a, a * 2} == pm::Pixel{-256.F, 256.F, 512.F});
  CHECK((b < a && b <= a && a > b && a >= b && a != b && a == TestType(256)));
  CHECK(pm::Pixel{a, b} != pm::Pixel{a, a});
}
