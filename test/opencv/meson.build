if not opencv_layer_dep.found()
  missing = 'OpenCV'
  subdir_done()
endif

folder_deps += opencv_layer_dep
subdir('operations')
