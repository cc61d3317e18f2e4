fs = import('fs')
cpp = meson.get_compiler('cpp')

bench_sources = files(
  'cases/cases.cpp',
  'cases/define.cpp',
  'cases/transfer.cpp',
  'harness/answer.cpp',
  'harness/arena.cpp',
  'harness/check.cpp',
  'harness/driver.cpp',
  'harness/job.cpp',
  'harness/letterbox.cpp',
  'harness/meter.cpp',
  'harness/options.cpp',
  'harness/pattern.cpp',
  'harness/staging.cpp',
  'harness/summary.cpp',
  'harness/timing.cpp',
  'harness/workspace.cpp',
  'main.cpp',
  'peers/peers.cpp',
)
bench_kernels = files(
  'cases/accumulate.cu',
  'cases/add.cu',
  'cases/chain.cu',
  'cases/convert.cu',
  'cases/copy.cu',
  'cases/exp.cu',
  'cases/exp_sum.cu',
  'cases/fill.cu',
  'cases/preprocess.cu',
  'cases/reduce.cu',
)
bench_deps = [pitchmat_dep]
bench_args = []
bench_peers = []

if on_cuda
  cuda_version = meson.get_compiler('cuda').version()

  # cub::DeviceTransform came with CCCL 2.8.
  if cuda_version.version_compare('>=12.9')
    bench_kernels += files('peers/cub.cu', 'peers/cub_masked.cu', 'peers/cub_reduce.cu')
    bench_peers += 'CUB'
  endif

  # NPP: from pkg-config, else from the toolkit or the compiler's own paths (CPATH, LIBRARY_PATH).
  npp_deps = []
  npp_found = true
  toolkit = fs.parent(fs.parent(find_program(meson.get_compiler('cuda').cmd_array()[-1]).full_path()))
  foreach name : ['nppial', 'nppicc', 'nppidei', 'nppig', 'nppist', 'npps', 'nppc']
    package = '@0@-@1@.@2@'.format(name, cuda_version.split('.')[0], cuda_version.split('.')[1])
    npp = dependency(package, method: 'pkg-config', required: false)
    if not npp.found()
      npp = cpp.find_library(name, dirs: toolkit / 'lib64', required: false)
    endif
    if not npp.found()
      npp = cpp.find_library(name, required: false)
    endif
    npp_found = npp_found and npp.found()
    npp_deps += npp
  endforeach
  if npp_found and cpp.has_header('npp.h', dependencies: [backend_dep, npp_deps])
    bench_sources += files('peers/npp.cpp', 'peers/npp_call.cpp', 'peers/npp_preprocess.cpp', 'peers/npp_reduce.cpp')
    bench_deps += npp_deps
    bench_peers += 'NPP'
  endif
endif

if opencv_dep.found()
  # A library of its own keeps OpenCV's flags away from nvcc.
  bench_deps += declare_dependency(
    link_with: static_library('bench_opencv', 'peers/opencv.cpp', dependencies: [pitchmat_dep, opencv_dep]),
  )
  bench_peers += 'OpenCV'
endif

foreach peer : bench_peers
  bench_args += '-DBENCH_WITH_' + peer.to_upper()
endforeach
summary('benchmark peers', bench_peers.length() == 0 ? 'none' : ', '.join(bench_peers))

# On the host back end the times mean nothing, but the harness and its checks run without a GPU.
executable(
  'bench',
  on_cuda ? bench_kernels : as_cpp.process(bench_kernels),
  bench_sources,
  cpp_args: bench_args,
  dependencies: bench_deps,
)
