test_sources += files('bad_input.cu', 'libraries.cpp')
here = include_directories('..')

libraries = []
foreach side : ['left', 'right']
  libraries += shared_library(
    side,
    on_cuda ? files('library.cu') : as_cpp.process('library.cu'),
    cpp_args: ['-DLIBRARY=@0@_library'.format(side), '-fvisibility=hidden'],
    cuda_args: ['-DLIBRARY=@0@_library'.format(side), '-Xcompiler=-fvisibility=hidden'],
    include_directories: here,
    dependencies: pitchmat_dep,
  )
endforeach
folder_deps += declare_dependency(compile_args: '-DNDEBUG', link_with: libraries)

plugin_code = static_library(
  'plugin',
  'plugin.cpp',
  pic: true,
  gnu_symbol_visibility: 'hidden',
  dependencies: pitchmat_dep,
)
plugins = []
foreach name : ['kept', 'closed']
  plugins += shared_module(name, link_whole: plugin_code, dependencies: pitchmat_dep)
endforeach
test('a plugin is closed', executable('unload', 'unload.cpp', dependencies: dl_dep), args: plugins)

stress = files('stress/stress.cu')
test(
  'stress',
  executable(
    'stress',
    on_cuda ? stress : as_cpp.process(stress),
    include_directories: here,
    dependencies: pitchmat_dep,
  ),
  timeout: 600,
)

if on_cuda
  executable('toolkit_faults', 'toolkit_faults.cu', dependencies: dependency('threads'))

  without_runtime = declare_dependency(
    sources: 'runtime_errors.cpp',
    dependencies: pitchmat_dep.partial_dependency(compile_args: true, includes: true),
  )
  test(
    'stream lock',
    catch2_run,
    args: executable('test_stream_lock', 'stream_lock.cpp', dependencies: [without_runtime, catch2_dep, dependency('threads')]),
    suite: 'catch2',
  )
  stream_device = executable('stream_device', 'stream_device.cpp', dependencies: without_runtime)
  foreach version : ['12020', '12040', '12080']
    test('a borrowed stream under driver ' + version, stream_device, args: version)
  endforeach

  trigger = static_library('early_trigger', 'early_trigger.cu', dependencies: test_deps)
  test_sources += files('dependent_launch.cu', 'huge.cu')
  folder_deps += declare_dependency(link_with: trigger)

  user_flags = executable(
    'test_user_flags',
    'user_flags.cu',
    # nvcc remarks that this architecture replaces the project's.
    cuda_args: ['--use_fast_math', '--default-stream=per-thread', '-arch=compute_75'],
    link_with: [trigger, support],
    dependencies: test_deps,
  )
  test(
    'user flags',
    catch2_run,
    args: user_flags,
    env: {'CUDA_DEVICE_MAX_CONNECTIONS': '32'},
    is_parallel: false,
    suite: 'catch2',
    timeout: 600,
  )
  test('fast math leaves conversions exact', find_program('expect_exact_ptx.sh'), args: user_flags)

  cubins = []
  foreach name : ['ordinary_cards', 'slow_kernels']
    cubins += custom_target(
      input: name + '.cu',
      output: name + '.cubin',
      depfile: name + '.d',
      command: [
        meson.get_compiler('cuda').cmd_array(),
        ['-std=c++17', '-DNDEBUG', '-arch=sm_86', '-cubin'],
        '-I' + meson.project_source_root() / 'include',
        ['-MD', '-MF', '@DEPFILE@', '@INPUT@', '-o', '@OUTPUT@'],
      ],
      build_by_default: true,
    )
  endforeach
  test('no FP64 on ordinary data', find_program('../../scripts/check_fp64.py'), args: cubins, timeout: 120)
elif 'address' in get_option('b_sanitize')
  # A program cannot have both sanitizers, and Meson gives the one to every target.
  thread_checked = custom_target(
    input: stress,
    output: 'stress_threads',
    depfile: 'stress_threads.d',
    command: [
      meson.get_compiler('cpp').cmd_array(),
      ['-std=c++17', '-DPITCHMAT_HOST_BACKEND', '-fsanitize=thread', '-g1', '-pthread'],
      '-I' + meson.project_source_root() / 'include',
      '-I' + meson.project_source_root() / 'test',
      ['-MD', '-MF', '@DEPFILE@', '-xc++', '@INPUT@', '-o', '@OUTPUT@'],
    ],
  )
  test(
    'stress under ThreadSanitizer',
    find_program('env'),
    args: ['TSAN_OPTIONS=halt_on_error=1', thread_checked, '8000', '2'],
    timeout: 600,
  )
endif
