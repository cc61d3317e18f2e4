test_sources += files('calls.cpp', 'numbers.cpp', 'robust.cpp', 'sweep.cpp', 'table.cpp')
