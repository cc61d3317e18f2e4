project(
  'pitchmat',
  'cpp',
  version: '0.1.0',
  meson_version: '>=1.3.0',
  default_options: [
    'buildtype=release',
    'b_ndebug=if-release',  # Otherwise Meson turns on CUB's assertions, even in a release build.
    'cpp_std=c++17',
    'cuda_std=c++17',
    'warning_level=2',
  ],
)

backend = get_option('back_end')
has_gpu = false
if not meson.is_subproject()
  nvidia_smi = find_program('nvidia-smi', required: false)
  has_gpu = nvidia_smi.found() and run_command(nvidia_smi, '-L', check: false).stdout().contains('GPU ')
endif
if backend == 'auto'
  # A parent project never gets the host back end without asking for it.
  use_cuda = meson.is_subproject() or (has_gpu and add_languages('cuda', native: false, required: false))
  backend = use_cuda ? 'cuda' : 'host'
endif
on_cuda = backend == 'cuda'

if on_cuda
  add_languages('cuda', native: false)
  backend_dep = dependency('cuda', modules: ['cudart_static'])
else
  backend_dep = declare_dependency(compile_args: '-DPITCHMAT_HOST_BACKEND')
endif

pitchmat_dep = declare_dependency(
  include_directories: 'include',
  dependencies: [backend_dep, dependency('threads')],
)
meson.override_dependency('pitchmat', pitchmat_dep)

summary('back end', backend)
if meson.is_subproject()
  subdir_done()
endif

if on_cuda
  # Meson passes nvcc no architecture. Without a card, build what every supported one can run.
  arch = get_option('gpu_arch')
  if arch == 'native' and not has_gpu
    arch = 'sm_75'
  endif
  add_project_arguments('-arch=' + arch, '--extended-lambda', language: 'cuda')
  if get_option('werror')
    # Meson's own flag covers the host compiler but only a few of nvcc's warnings.
    add_project_arguments('--Werror=all-warnings', language: 'cuda')
  endif
  summary('GPU architecture', arch)
endif

# Without the CUDA language Meson refuses .cu files, so the host build includes each from a .cpp.
as_cpp = generator(
  find_program('sh'),
  arguments: ['-c', 'printf \'#include "%s"\' "$(realpath "$0")"; echo', '@INPUT@'],
  output: '@BASENAME@.cpp',
  capture: true,
)

subdir('meson/opencv')
if get_option('examples')
  subdir('examples')
endif
if get_option('tests')
  # Catch2 comes from the system, else from its wrap. A copy that scripts/test fetched comes first,
  # since it is there only if the system's was missing or unusable.
  cpp = meson.get_compiler('cpp')
  fetched = meson.project_source_root() / '.tools/catch2/lib'
  optional = {'version': '>=3.3', 'required': false, 'allow_fallback': false}
  if import('fs').exists(fetched / 'libCatch2Main.a')
    catch2 = declare_dependency(
      version: '3.6.0',
      include_directories: include_directories('.tools/catch2/include', is_system: true),
      dependencies: [
        cpp.find_library('Catch2Main', dirs: fetched, static: true),
        cpp.find_library('Catch2', dirs: fetched, static: true),
      ],
    )
    meson.override_dependency('catch2-with-main', catch2)
  elif not dependency('catch2-with-main', kwargs: optional).found()
    # CMake looks far afield, and may find a build that needs another libstdc++.
    catch2 = dependency('Catch2', method: 'cmake', modules: 'Catch2::Catch2WithMain', kwargs: optional)
    if catch2.found() and cpp.links('', dependencies: catch2, name: 'Catch2 found by CMake')
      meson.override_dependency('catch2-with-main', catch2)
    endif
  endif
  subdir('test')
endif
if get_option('bench')
  subdir('bench')
endif
