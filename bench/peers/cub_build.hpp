#pragma once

#include "peers/peers.hpp"

// The CUB peer is compiled once for each CCCL, into the namespace that BENCH_CUB names.
#ifndef BENCH_CUB
#define BENCH_CUB cub_toolkit
#endif

namespace bench::BENCH_CUB {

Binder masked_binder(const Case& what);
Binder reduce_binder(const Case& what);

}  // namespace bench::BENCH_CUB
