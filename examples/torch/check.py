#!/usr/bin/env python3
"""Checks the module fused_images against torch and CuPy, or on the host back end against NumPy.

The module has to be on PYTHONPATH.
"""

from __future__ import annotations

import gc
import sys
import traceback
import weakref
from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np

fused = import_module("fused_images")

MEAN, DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
DEPTHS = ["uint8", "int8", "uint16", "int16", "int32", "float16", "float32", "float64"]
PIXELS = np.random.default_rng(1).integers(0, 256, (270, 481, 3), dtype=np.uint8)
BUSY_CYCLES = 1_000_000_000  # About half a second.


class NumPy:
    """What the checks need from an array library."""

    def __init__(self, name: str = "numpy") -> None:
        self.module = import_module(name)

    def array(self, values: Any) -> Any:
        return self.module.array(values)

    def to_numpy(self, array: Any) -> Any:
        return array

    def address(self, array: Any) -> int:
        return int(array.ctypes.data)

    def watch(self, values: Any) -> tuple[Any, Callable[[], bool]]:
        """An array, and a function that says whether its memory is still held."""
        array = self.array(values)
        reference = weakref.ref(array)
        return array, lambda: reference() is not None


class Torch(NumPy):
    def __init__(self) -> None:
        super().__init__("torch")

    def array(self, values: Any) -> Any:
        return self.module.from_numpy(values).cuda()

    def to_numpy(self, array: Any) -> Any:
        return array.cpu().numpy()

    def address(self, array: Any) -> int:
        return int(array.data_ptr())

    def watch(self, values: Any) -> tuple[Any, Callable[[], bool]]:
        before = self.module.cuda.memory_allocated()
        return self.array(values), lambda: bool(self.module.cuda.memory_allocated() > before)

    def new_stream(self) -> Any:
        return self.module.cuda.Stream()

    def finished(self, stream: Any) -> bool:
        return bool(stream.query())

    def keep_busy(self) -> None:
        self.module.cuda._sleep(BUSY_CYCLES)


class CuPy(NumPy):
    def __init__(self) -> None:
        super().__init__("cupy")
        self.spin = self.module.RawKernel(
            'extern "C" __global__ void spin() {'
            f"  for (auto start = clock64(); clock64() - start < {BUSY_CYCLES};) {{}}"
            "}",
            "spin",
        )

    def to_numpy(self, array: Any) -> Any:
        return array.get()

    def address(self, array: Any) -> int:
        return int(array.data.ptr)

    def watch(self, values: Any) -> tuple[Any, Callable[[], bool]]:
        pool = self.module.get_default_memory_pool()
        before = pool.used_bytes()
        return self.array(values), lambda: bool(pool.used_bytes() > before)

    def new_stream(self) -> Any:
        return self.module.cuda.Stream(non_blocking=True)

    def finished(self, stream: Any) -> bool:
        return bool(stream.done)

    def keep_busy(self) -> None:
        self.spin((1,), (1,), ())


def expect(holds: bool, what: str) -> None:
    if not holds:
        raise AssertionError(f"expected {what}")


def expect_normalized(found: Any, pixels: Any) -> None:
    expected = ((pixels / 255 - MEAN) / DEVIATION).transpose(2, 0, 1)
    expect(found.dtype == np.float32 and found.shape == expected.shape, "(3, H, W) floats")
    np.testing.assert_allclose(found, expected, rtol=0, atol=2e-6)


def settle() -> None:
    gc.collect()
    fused.synchronize()


def normalizes_an_image_and_a_slice_of_it(library: NumPy) -> None:
    image = library.array(PIXELS)
    for part in np.s_[:], np.s_[3:200, 5:334], np.s_[::2], np.s_[7:8, 9:10]:
        result = fused.normalize(image[part], MEAN, DEVIATION)
        expect(type(result) is type(image), "an array of the caller's library")
        expect_normalized(library.to_numpy(result), PIXELS[part])


def shares_memory_both_ways_at_every_depth(library: NumPy) -> None:
    values = PIXELS[:9, :11, 0] // 2
    for depth in DEPTHS:
        array = library.array(values.astype(depth))
        region = fused.crop(array, 2, 3, 5, 4)
        expect(region.dtype == array.dtype, f"{depth} back")
        expect(library.address(region) == library.address(array[3:, 2:]), "the same memory")
        np.testing.assert_array_equal(library.to_numpy(region), values[3:7, 2:7])
    region[0, 0] = -1
    expect(library.to_numpy(array)[3, 2] == -1, "a write to the region to show in its parent")


def frees_a_result_with_its_last_view(library: NumPy) -> None:
    plane = fused.normalize(library.array(PIXELS), MEAN, DEVIATION)[1]
    settle()
    expect(fused.buffers() == 1, "the array to hold the matrix's own buffer")
    del plane
    settle()
    expect(fused.buffers() == 0, "the buffer to be freed")


def holds_an_input_only_as_long_as_it_is_needed(library: NumPy) -> None:
    array, is_held = library.watch(PIXELS[..., 0].copy())
    region = fused.crop(array, 0, 0, 2, 2)
    del array
    settle()
    expect(is_held(), "a region to hold its parent")
    del region
    settle()
    expect(not is_held(), "the parent to be freed")


def refuses_what_no_view_can_express(library: NumPy) -> None:
    image, is_held = library.watch(PIXELS)
    for wrong, message in [
        (image[:, ::2], "the columns have a stride of 6"),
        (image[:, :, :2], "has 2 channels, not 3"),
        (image[0], "has 2 dimensions"),
        (image * 1.0, "holds float"),
    ]:
        with np.testing.assert_raises_regex(ValueError, message):
            fused.normalize(wrong, MEAN, DEVIATION)
    with np.testing.assert_raises_regex(ValueError, "does not lie inside"):
        fused.crop(image[0], 0, 0, 4, 4)
    del image, wrong
    settle()
    expect(not is_held(), "refused arrays to be freed")


def works_on_the_current_stream_without_waiting(library: Torch | CuPy) -> None:
    source, image = library.array(PIXELS), library.array(np.zeros_like(PIXELS))
    stream = library.new_stream()
    settle()
    with stream:
        # The first round loads the kernels and fills the pools, which may wait.
        for first in True, False:
            image[...] = 0
            library.keep_busy()
            image[...] = source
            result = fused.normalize(image, MEAN, DEVIATION)
            expect(first or not library.finished(stream), "a return while the stream is busy")
            expect_normalized(library.to_numpy(result), PIXELS)
            del result


def keeps_a_dropped_result_until_its_readers_finish(library: Torch | CuPy) -> None:
    image, black = library.array(PIXELS), library.array(np.zeros_like(PIXELS))
    settle()
    for _ in range(2):
        with library.new_stream():
            result = fused.normalize(image, MEAN, DEVIATION)
            library.keep_busy()
            late_copy = result * 1
        del result  # After its stream's Python object.
        with library.new_stream():
            other = fused.normalize(black, MEAN, DEVIATION)
        settle()
        expect_normalized(library.to_numpy(late_copy), PIXELS)
        del other


def takes_bfloat16_and_refuses_host_memory(library: Torch) -> None:
    array = library.array(PIXELS[..., 0].copy()).bfloat16()
    expect(fused.crop(array, 1, 2, 3, 4).equal(array[2:6, 1:4]), "the same bfloat16 values")
    with np.testing.assert_raises_regex(ValueError, "in host memory"):
        fused.crop(array.cpu(), 0, 0, 1, 1)


def main() -> int:
    libraries = [NumPy()] if fused.backend == "host" else [Torch(), CuPy()]
    failures = 0
    for library in libraries:
        checks: list[Callable[[Any], None]] = [
            normalizes_an_image_and_a_slice_of_it,
            shares_memory_both_ways_at_every_depth,
            frees_a_result_with_its_last_view,
            holds_an_input_only_as_long_as_it_is_needed,
            refuses_what_no_view_can_express,
        ]
        if isinstance(library, (Torch, CuPy)):
            checks.append(works_on_the_current_stream_without_waiting)
            checks.append(keeps_a_dropped_result_until_its_readers_finish)
        if isinstance(library, Torch):
            checks.append(takes_bfloat16_and_refuses_host_memory)
        for check in checks:
            settle()
            name = f"{library.module.__name__} {library.module.__version__}: {check.__name__}"
            try:
                check(library)
                print("ok    ", name.replace("_", " "), flush=True)
            except Exception:
                failures += 1
                print("FAILED", name.replace("_", " "), traceback.format_exc(), flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
