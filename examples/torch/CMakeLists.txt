# Builds the Python module fused_images, as a project of its own. docs/exchange.md has the commands.
cmake_minimum_required(VERSION 3.24)
project(fused_images LANGUAGES CXX)

option(ON_HOST "Use the host back end, which takes NumPy arrays and needs no GPU" OFF)
if(NOT ON_HOST)
  set(CMAKE_CUDA_ARCHITECTURES native CACHE STRING "")
  enable_language(CUDA)
endif()

find_package(Python 3.9 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)
find_path(DLPACK_INCLUDE_DIR dlpack/dlpack.h REQUIRED)
add_subdirectory(../.. pitchmat)

nanobind_add_module(fused_images NOMINSIZE NB_SUPPRESS_WARNINGS fused_images.cu)
target_include_directories(fused_images SYSTEM PRIVATE "${DLPACK_INCLUDE_DIR}")
if(ON_HOST)
  set_source_files_properties(fused_images.cu PROPERTIES LANGUAGE CXX)
  target_link_libraries(fused_images PRIVATE pitchmat::host)
else()
  target_link_libraries(fused_images PRIVATE pitchmat::pitchmat)
endif()
