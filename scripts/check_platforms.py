#!/usr/bin/env python3
"""Checks older toolkits and cards, Jetson and Windows, as far as x86-64 Linux without a GPU can.

Most checks build test/platforms/every_engine.cu, with warnings as errors. .ci/install fetches the
toolkits and cross compilers; a check that lacks one is skipped.

With --full, the sample of the suite is larger, and also runs as a Windows program under Wine.
"""

from __future__ import annotations

import functools
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from checks import (
    ROOT,
    TOOLS,
    Check,
    Skipped,
    argument_parser,
    complaint_of,
    expect,
    need,
    run,
    run_checks,
)
from include_graph import HEADERS, LIBRARY

PROGRAM = "test/platforms/every_engine.cu"
PASSED = "0 failures\n"
WARNINGS = ["-Wall", "-Wextra", "-Werror"]
COMMON = ["-std=c++17", "-Iinclude"]
ON_HOST = ["-DPITCHMAT_HOST_BACKEND", "-xc++"]
AFTER_WINDOWS_H = ["-include", "test/platforms/after_windows_h.hpp"]
MSVC_INT128 = "-DPITCHMAT_PORTABLE_INT128"

CUDA_11, CUDA_12 = TOOLS / "cuda11.8", TOOLS / "cuda12.2"
ARM, MINGW = "aarch64-linux-gnu-g++", "x86_64-w64-mingw32-g++-posix"
NO_ABI_NOTES = "-Wno-psabi"  # GCC for Arm notes each argument whose passing changed in GCC 10.
QEMU = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"]
CATCH2 = TOOLS / "catch2-source"

# What another processor or system is most likely to break: conversions, where a float out of
# range comes out differently, and the threads, signals and copies of staging.
SAMPLE = ["core/saturate.cpp", "core/float16.cpp", "memory/staging.cpp", "memory/integrated.cpp"]
LARGER_SAMPLE = [
    *SAMPLE,
    "analysis/components.cu",
    "analysis/reference.cpp",
    "engine/plan.cpp",
    "engine/resize_axis.cpp",
    "expr/numbers.cu",
    "filter/blur.cu",
    "filter/checker.cu",
    "filter/reference.cpp",
    "filter/resize.cu",
    "filter/sampling_reference.cpp",
    "memory/lifetime.cpp",
    "ops/convert.cu",
    "reduce/statistics.cu",
    "reduce/sum.cu",
]
SUPPORT = ["support/board.cpp", "support/depth.cpp"]

# What MSVC lacks. `__builtin_assume` is nvcc's own, in device code.
EXTENSIONS = re.compile(
    r"\b(?:__u?int128\w*|__attribute__|gnu::|__builtin_(?!assume\b)\w+|__atomic_\w+|__sync_\w+"
    r"|__typeof__|__PRETTY_FUNCTION__|M_PI\w*|ssize_t|pid_t|pthread_\w+|posix_memalign|aligned_alloc)"
    r"|(?<=#include <)(?!cu|vector_|emmintrin|nvtx3/|thrust/|dlpack/|opencv2/)[\w/]+\.h(?=>)"
)
MAY_USE_EXTENSIONS = [
    "core/builtins.hpp",
    "core/config.hpp",
    "core/os.hpp",
    "backend/host/physical_memory.hpp",
]


def extensions_in(text: str) -> list[str]:
    return EXTENSIONS.findall(re.sub(r'//.*|"(?:\\.|[^"\\\n])*"', "", text))


def check_extensions() -> None:
    sample = """#include <sys/mman.h>
        #include <cuda_runtime.h>
        __int128_t x = __builtin_clz(y);  // __attribute__
        __builtin_assume(x > 0); __syncthreads();"""
    found = extensions_in(sample)
    expect(found == ["sys/mman.h", "__int128_t", "__builtin_clz"], f"the sample gave {found}")
    faults = [
        f"{name}: {word} belongs in one of {', '.join(MAY_USE_EXTENSIONS)}"
        for name in HEADERS
        if name not in MAY_USE_EXTENSIONS
        for word in extensions_in((LIBRARY / name).read_text())
    ]
    expect(not faults, "\n".join(faults))


def nvcc(toolkit: Path, *flags: str | Path) -> None:
    strict = ["--Werror=all-warnings", "-Xcompiler", ",".join(WARNINGS)]
    old_gcc = ["-ccbin", need("g++-11")] if toolkit == CUDA_11 else []
    # nvlink and ptxas can warn and still succeed.
    output = run(toolkit / "bin/nvcc", *COMMON, *strict, *old_gcc, *flags)
    expect(not output, output)


def check_machine_code(built: Path) -> None:
    need("cuobjdump")
    need("nvdisasm")
    run(ROOT / "scripts/check_sass.py", built)


def build_and_run(folder: Path, toolkit: Path, *flags: str) -> None:
    nvcc(toolkit, *flags, PROGRAM, "-o", folder / "program")
    output = run(folder / "program", LD_LIBRARY_PATH=toolkit / "lib64")
    expect(output in (PASSED, "no GPU\n"), output)


def build_for_pascal(folder: Path) -> None:
    # The wheels have no static libraries.
    build_and_run(folder, CUDA_11, "-arch=sm_61", "-cudart=shared", "-cudadevrt=none")


def build_without_arch(folder: Path) -> None:
    build_and_run(folder, CUDA_12)


def refuse_kepler(folder: Path) -> None:
    flags = ["-arch=sm_35", "-Wno-deprecated-gpu-targets"]
    complaint = complaint_of(
        lambda: nvcc(CUDA_11, *flags, "-c", PROGRAM, "-o", folder / "program.o")
    )
    errors = re.findall(r"error: .*", complaint)
    expect(len(errors) == 1 and "-arch=sm_61 or later" in errors[0], complaint)


def build_for_xavier(folder: Path) -> None:
    flags = ["-arch=sm_72", MSVC_INT128, "-cubin"]
    nvcc(CUDA_11, *flags, PROGRAM, "-o", folder / "program.cubin")


def build_for_orin(folder: Path) -> None:
    # The toolkit's headers are the same for every processor.
    flags = ["-arch=sm_87", "-ccbin", need(ARM), "-target-dir", "x86_64-linux"]
    nvcc(CUDA_12, *flags, f"-Xcompiler={NO_ABI_NOTES}", "-c", PROGRAM, "-o", folder / "program.o")
    check_machine_code(folder / "program.o")


def build_for_other_cards(folder: Path) -> None:
    # Turing, Ampere and both kinds of Blackwell, from one translation to PTX where they allow it.
    targets = ["-gencode=arch=compute_75,code=[sm_75,sm_86]"]
    targets += ["-gencode=arch=compute_100,code=[sm_100,sm_120]"]
    toolkit = Path(need("nvcc")).resolve().parent.parent
    if "sm_120" not in run(toolkit / "bin/nvcc", "--list-gpu-code"):
        raise Skipped(f"{toolkit} cannot build for Blackwell")
    nvcc(toolkit, *targets, "-fatbin", PROGRAM, "-o", folder / "program.fatbin")
    check_machine_code(folder / "program.fatbin")


def run_on_arm(folder: Path) -> None:
    need(QEMU[0])
    run(ARM, *COMMON, *WARNINGS, *ON_HOST, PROGRAM, "-pthread", "-o", folder / "program")
    output = run(*QEMU, folder / "program")
    expect(output == PASSED, output)


def run_sample(compiler: list[str], runner: list[str], sample: list[str], folder: Path) -> None:
    need(runner[0])
    if not CATCH2.is_dir():
        raise Skipped(f"{CATCH2} was not found")
    # Catch2's two-file form needs no configuring. Each of its usual headers leads to that.
    for header in (CATCH2 / "src").rglob("*.hpp"):
        stand_in = folder / header.relative_to(CATCH2 / "src")
        stand_in.parent.mkdir(parents=True, exist_ok=True)
        stand_in.write_text("#include <catch_amalgamated.hpp>\n")
    paths = ["-Itest", f"-isystem{folder}", f"-isystem{CATCH2 / 'extras'}"]
    sources = [CATCH2 / "extras/catch_amalgamated.cpp"]
    sources += [ROOT / "test" / name for name in SUPPORT + sample]
    objects = [folder / f"{index}.o" for index in range(len(sources))]
    for source, target in zip(sources, objects):
        run(*compiler, *COMMON, *paths, *ON_HOST, "-c", source, "-o", target)
    program = folder / "tests.exe"
    run(*compiler, *objects, "-pthread", "-o", program)
    run(*runner, program, "~[integrated]")
    run(*runner, program, "[integrated]", PITCHMAT_HOST_INTEGRATED_MB="96")


def build_with_mingw(folder: Path) -> None:
    flags = [*COMMON, *WARNINGS, *AFTER_WINDOWS_H, *ON_HOST]
    run(MINGW, *flags, PROGRAM, "-o", folder / "program.exe")


def clang_as_msvc() -> Iterator[str]:
    """Microsoft's dialect, ABI and macros. Its headers are not free, so MinGW's stand in."""
    yield from ["clang++-22", "--target=x86_64-pc-windows-msvc", "-nostdlibinc"]
    # These are for MinGW's headers. The last skips clang's <intrin.h>, whose names they declare.
    yield from ["-fgnuc-version=12.2.0", "-D__MINGW32__", "-D__MINGW64__", "-D__MSVCRT__"]
    yield from ["-D__STRICT_ANSI__", "-D_UCRT", "-D__INTRIN_H"]
    searched = re.findall(r"^ (/\S+)$", run(MINGW, "-xc++", "-E", "-v", "-"), re.MULTILINE)
    yield from [f"-isystem{path}" for path in searched if "/c++" in path]
    yield f"-idirafter{searched[-1]}"


def parse_as_msvc(folder: Path) -> None:
    command = [*clang_as_msvc(), *COMMON, *WARNINGS, *AFTER_WINDOWS_H, "-fsyntax-only"]
    run(*command, *ON_HOST, PROGRAM)

    # The CUDA back end, short of its kernels.
    source = folder / "headers.cpp"
    names = [name for name in HEADERS if name.startswith(("runtime/", "memory/"))]
    source.write_text("".join(f"#include <pitchmat/{name}>\n" for name in names))
    need(str(CUDA_12 / "bin/nvcc"))
    run(*command, f"-isystem{CUDA_12}/targets/x86_64-linux/include", source)


def all_checks(workspace: Path, full: bool) -> dict[str, Check]:
    bind = functools.partial
    sample = LARGER_SAMPLE if full else SAMPLE
    # The longest come first, so that the jobs end together.
    builds: dict[str, Callable[[Path], None]] = {
        "aarch64: a sample of the suite passes under qemu": bind(run_sample, [ARM], QEMU, sample),
        "the machine code for sm_75 to sm_120 has no early read": build_for_other_cards,
        "Jetson Orin: CUDA 12.2 compiles for sm_87 and aarch64": build_for_orin,
        "CUDA 11.8 builds for sm_61": build_for_pascal,
        "CUDA 12.2 builds with no -arch": build_without_arch,
        "Jetson Xavier: CUDA 11.8 compiles for sm_72, without __int128": build_for_xavier,
        "aarch64: every engine gives its results under qemu": run_on_arm,
        "Windows: MinGW builds every engine after windows.h": build_with_mingw,
        "Windows: clang in MSVC mode parses every engine after windows.h": parse_as_msvc,
        "an architecture that is too old gives one message": refuse_kepler,
    }
    if full:
        mingw = [MINGW, "-static", "-Wa,-mbig-obj", "-D_USE_MATH_DEFINES", MSVC_INT128]
        builds["Windows: a sample of the suite passes under Wine"] = bind(
            run_sample, mingw, ["wine"], sample
        )
    checks: dict[str, Check] = {
        name: bind(build, Path(tempfile.mkdtemp(dir=workspace))) for name, build in builds.items()
    }
    checks["Windows: GNU extensions and POSIX stay in their headers"] = check_extensions
    return checks


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("--full", action="store_true", help="a larger sample, and Wine")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="platform-check-") as folder:
        return run_checks(all_checks(Path(folder), options.full), options)


if __name__ == "__main__":
    sys.exit(main())
