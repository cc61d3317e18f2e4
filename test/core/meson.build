test_sources += files(
  'float16.cpp',
  'float16_native.cu',
  'footprint.cpp',
  'pixel.cpp',
  'saturate.cpp',
  'view.cpp',
)
