test_sources += files(
  'alignment.cu',
  'operands.cu',
  'plan.cpp',
  'shapes.cu',
  'tiles.cu',
)
