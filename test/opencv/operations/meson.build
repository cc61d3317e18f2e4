test_sources += files('calls.cpp', 'numbers.cpp', 'sweep.cpp', 'table.cpp')
