if opencv_dep.found()
  test_sources += files('elementwise.cu', 'layout.cu') + opencv_test_sources
endif
