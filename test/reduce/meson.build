test_sources += files(
  'axis.cu',
  'extrema.cu',
  'generate.cu',
  'integral.cu',
  'normalize.cu',
  'statistics.cu',
  'streams.cu',
  'sum.cu',
)
