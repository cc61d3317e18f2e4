test_sources += files(
  'buffer_pool.cpp',
  'lifetime.cpp',
  'mat.cpp',
  'mat_formats.cpp',
  'mat_kernels.cu',
  'pinned.cpp',
  'scoped_pin.cpp',
  'stream_order.cu',
  'transfer.cpp',
)

# Passes only if it also prints nothing, which Meson cannot check alone.
test(
  'exit',
  find_program('sh'),
  args: [
    '-c', 'output=$("$0" 2>&1) || { status=$?; echo "$output"; exit $status; }; echo "$output"; test -z "$output"',
    executable(
      'exit',
      on_cuda ? files('exit.cu') : as_cpp.process('exit.cu'),
      dependencies: pitchmat_dep,
    ),
  ],
)
