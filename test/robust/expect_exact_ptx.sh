#!/bin/sh
# expect_exact_ptx.sh PROGRAM: fails if a kernel in it flushes subnormal numbers or approximates,
# which is what --use_fast_math does to plain arithmetic. Needs no GPU.
command -v cuobjdump >/dev/null || { echo 'cuobjdump was not found' && exit 77; }
ptx=$(cuobjdump --dump-ptx "$1") || exit
echo "$ptx" | grep -q 'cvt\.rni' || { echo 'there is no conversion to check' && exit 1; }
! echo "$ptx" | grep -E '\.(ftz|approx)\.'
