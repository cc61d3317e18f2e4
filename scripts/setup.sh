# shellcheck shell=bash
# Sourced by the other scripts. Whatever it fetches goes into .tools/, and its messages go to
# standard error. These variables change what it does:
#
#   PITCHMAT_BACKEND        cuda or host (default: cuda if there is a GPU and nvcc)
#   PITCHMAT_BUILD_DIR      where to build (default: build/ in the checkout)
#   PITCHMAT_MESON_OPTIONS  more options for `meson setup`, separated by spaces
#   PITCHMAT_JOBS           how many compilers run at once (default: one a core)

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
tools=$root/.tools
build=${PITCHMAT_BUILD_DIR:-$root/build}
jobs=${PITCHMAT_JOBS:-$(nproc)}
PATH=$tools/venv/bin:$PATH:${CUDA_HOME:-/usr/local/cuda}/bin:$tools/sass/bin
if [[ -d $tools/npp ]]; then # For the benchmark; .ci/install fetches it.
  export PKG_CONFIG_PATH=${PKG_CONFIG_PATH:+$PKG_CONFIG_PATH:}$tools/npp/lib/pkgconfig
fi

say() { echo "pitchmat: $*" >&2; }
die() { say "$@"; exit 1; }
have() { command -v "$1" >/dev/null; }

# Runs a command, and shows its output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1 </dev/null) || { echo "$output" >&2; return 1; }
}

# at_least PROGRAM VERSION
at_least() {
  local version
  version=$("$1" --version 2>/dev/null) && printf '%s\n' "$2" "$version" | sort -C -V
}

pip_install() {
  say "installing into .tools/venv: pip install $*"
  have python3 || die "python3 is needed, and is not installed"
  if [[ ! -x $tools/venv/bin/pip ]]; then
    quietly python3 -m venv "$tools/venv" ||
      die "cannot make a Python environment; on Debian or Ubuntu, install python3-venv"
  fi
  quietly "$tools/venv/bin/python" -m pip install --upgrade "$@" || die "pip could not install $*"
  hash -r
}

# conda_install NAME PACKAGE...: puts conda-forge's packages in .tools/NAME. Fails without a client.
conda_install() {
  local name=$1 client
  shift
  for client in micromamba mamba conda; do
    have "$client" || continue
    say "fetching $* from conda-forge into .tools/$name"
    rm -rf "${tools:?}/$name"
    quietly "$client" create --yes --prefix "$tools/$name" --override-channels \
      --channel conda-forge "$@" && return
    rm -rf "${tools:?}/$name"
  done
  return 1
}

need_build_tools() {
  have "${CXX:-c++}" || [[ ${CXX:-} == *' '* ]] ||
    die "a C++17 compiler is needed, and ${CXX:-c++} is not installed"
  at_least meson 1.3 || pip_install meson
  at_least ninja 1.10 || pip_install ninja
}

# It has to link too: CMake may find a build that needs another libstdc++.
cmake_finds_catch2() (
  have cmake || exit 1
  probe=$(mktemp -d)
  trap 'rm -rf "$probe"' EXIT
  touch "$probe/empty.cpp"
  printf '%s\n' 'cmake_minimum_required(VERSION 3.16)' 'project(probe CXX)' \
    'find_package(Catch2 3.3 REQUIRED)' 'add_executable(probe empty.cpp)' \
    'target_link_libraries(probe Catch2::Catch2WithMain)' >"$probe/CMakeLists.txt"
  cmake -G Ninja -S "$probe" -B "$probe/build" &>/dev/null && ninja -C "$probe/build" &>/dev/null
)

# Catch2 comes from the system, else from conda-forge, else from Meson's wrap.
need_catch2() {
  if [[ -f $tools/catch2/lib/libCatch2Main.a || -d $(echo "$root"/subprojects/Catch2-*) ]] ||
    pkg-config --atleast-version=3.3 catch2-with-main 2>/dev/null || cmake_finds_catch2; then
    return
  fi
  # This version is a static library made by GCC 12. Later ones need conda's newer libstdc++.
  conda_install catch2 --no-deps catch2=3.6.0 ||
    say "Catch2 3 is not installed, so Meson will download it (subprojects/catch2.wrap)"
}

# Sets $backend.
choose_backend() {
  local reason
  if [[ -n ${PITCHMAT_BACKEND:-} ]]; then
    backend=$PITCHMAT_BACKEND reason="PITCHMAT_BACKEND says so"
  elif ! reason=$(nvidia-smi -L 2>/dev/null) || [[ $reason != *'GPU '* ]]; then
    backend=host reason="no NVIDIA GPU was found; the same code runs on the CPU, slowly"
  elif ! have nvcc; then
    backend=host reason="there is a GPU but no nvcc; install the CUDA Toolkit to use it"
  else
    backend=cuda reason="found nvcc and ${reason%% (UUID*}"
  fi
  [[ $backend == cuda || $backend == host ]] ||
    die "PITCHMAT_BACKEND must be cuda or host, not '$backend'"
  [[ $backend == host ]] || have nvcc || die "the cuda back end needs nvcc, which is not on PATH"
  say "using the $backend back end ($reason)"
}

# configure OPTION...: sets the build directory up, or brings its options up to date.
configure() {
  local options
  read -ra options <<<"${PITCHMAT_MESON_OPTIONS:-}"
  choose_backend
  quietly meson setup --reconfigure "$build" "$root" "-Dback_end=$backend" "$@" "${options[@]}" ||
    die "Meson could not set up $build"
}

# compile TARGET...
compile() {
  ninja -C "$build" -j "$jobs" "$@" >&2 </dev/null || die "the build failed"
}
