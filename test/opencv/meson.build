if not opencv_layer_dep.found()
  missing = 'OpenCV'
  subdir_done()
endif

folder_deps += opencv_layer_dep
test_sources += files('gpu_mat.cpp', 'host_mem.cpp', 'pixels.cpp', 'ported.cpp', 'sharing.cpp', 'stream.cpp')
subdir('operations')

# Passes only if it also prints nothing.
test(
  'opencv exit',
  find_program('sh'),
  args: [
    '-c', 'output=$("$0" 2>&1); status=$?; echo "$output"; test -z "$output" && exit $status',
    executable('opencv_exit', 'exit.cpp', dependencies: opencv_layer_dep),
  ],
)
