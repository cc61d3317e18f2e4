# For the cross-checks and the benchmark. -Dauto_features=disabled leaves it out.
opencv_dep = dependency('', required: false)
if get_option('auto_features').allowed() and (get_option('tests') or get_option('bench'))
  opencv_dep = dependency('opencv4', method: 'pkg-config', include_type: 'system', required: false)
  # Debian's packages of single modules have no pkg-config file.
  if not opencv_dep.found() and import('fs').exists('/usr/include/opencv4/opencv2/imgproc.hpp')
    opencv_dep = declare_dependency(
      include_directories: include_directories('/usr/include/opencv4', is_system: true),
      dependencies: [
        meson.get_compiler('cpp').find_library('opencv_imgproc'),
        meson.get_compiler('cpp').find_library('opencv_core'),
      ],
    )
  endif
endif
