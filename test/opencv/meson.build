opencv_dep = dependency('opencv4', required: false, include_type: 'system')
if not opencv_dep.found()
  # Debian's packages for single modules come without a pkg-config file.
  cpp = meson.get_compiler('cpp')
  opencv_core = cpp.find_library('opencv_core', required: false)
  opencv_imgproc = cpp.find_library('opencv_imgproc', required: false)
  if opencv_core.found() and opencv_imgproc.found() and import('fs').is_dir('/usr/include/opencv4')
    opencv_dep = declare_dependency(
      include_directories: include_directories('/usr/include/opencv4', is_system: true),
      dependencies: [opencv_core, opencv_imgproc],
    )
  endif
endif

if opencv_dep.found()
  test_sources += files('elementwise.cu', 'layout.cu') + opencv_test_sources
endif
