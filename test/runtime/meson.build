test_sources += files('callback.cpp', 'device.cpp', 'event.cpp', 'stream.cpp')
