# OpenCV 4 or 5, for the OpenCV interface's tests and example, the cross-checks and the benchmark.
# -Dauto_features=disabled leaves it out. Whatever is missing stays a dependency that is not found.
opencv_dep = dependency('', required: false)  # core and imgproc
opencv_video_dep = opencv_dep  # videoio and imgcodecs as well
opencv_layer_dep = opencv_dep  # pitchmat::opencv, compiled
if not get_option('auto_features').allowed()
  subdir_done()
endif

cpp = meson.get_compiler('cpp')
opencv = dependency('opencv5', 'opencv4', method: 'pkg-config', include_type: 'system', required: false)
if opencv.found()
  # Its pkg-config file links every module that was built, so only its paths are taken.
  opencv_headers = opencv.partial_dependency(compile_args: true, includes: true)
  opencv_folders = [opencv.get_variable('libdir')]
  # conda-forge's build needs the libstdc++ that lies beside it.
  opencv_link_args = ['-L' + opencv_folders[0]]
elif import('fs').exists('/usr/include/opencv4/opencv2/core.hpp')
  # Debian's packages of single modules have no pkg-config file.
  opencv_headers = declare_dependency(
    include_directories: include_directories('/usr/include/opencv4', is_system: true),
  )
  opencv_folders = []
  opencv_link_args = []
else
  subdir_done()
endif

opencv_modules = {}
foreach name : ['core', 'imgproc', 'imgcodecs', 'videoio']
  opencv_modules += {name: cpp.find_library('opencv_' + name, dirs: opencv_folders, required: false)}
endforeach
if not opencv_modules['core'].found() or not opencv_modules['imgproc'].found()
  subdir_done()
endif
opencv_dep = declare_dependency(
  dependencies: [opencv_headers, opencv_modules['imgproc'], opencv_modules['core']],
  link_args: opencv_link_args,
)
if opencv_modules['videoio'].found() and opencv_modules['imgcodecs'].found()
  opencv_video_dep = declare_dependency(
    dependencies: [opencv_modules['videoio'], opencv_modules['imgcodecs'], opencv_dep],
  )
endif

opencv_layer_dep = declare_dependency(
  link_with: static_library(
    'pitchmat_opencv',
    on_cuda ? files('implementation.cu') : as_cpp.process('implementation.cu'),
    dependencies: [pitchmat_dep, opencv_headers],
    build_by_default: false,
  ),
  dependencies: [pitchmat_dep, opencv_dep],
)
