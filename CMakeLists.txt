cmake_minimum_required(VERSION 3.22)

file(STRINGS VERSION HEADRACE_VERSION)
project(headrace VERSION ${HEADRACE_VERSION} LANGUAGES C CXX)

include(cmake/Summary.cmake)
optional_feature(CUDA "Build the GPU kernels")
optional_feature(FFMPEG "Build the module that decodes video and AAC")
optional_feature(NVDEC "Decode video on the GPU")
optional_feature(NVTX "Mark ranges for Nsight")
set(HEADRACE_CUDA_ARCHITECTURES all CACHE STRING
    "Compute capabilities to compile for, as in 80;90 or 8.0,9.0; or native; or all")
option(HEADRACE_PYTHON "Build the Python extension" OFF)
option(HEADRACE_TESTS "Build the C tests, the examples and the GPU emulator" OFF)
option(HEADRACE_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_INSTALL_RPATH $ORIGIN)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Contraction would make float results depend on the processor. Traps change no result, but GCC
# vectorises no loop that clamps a float while it has to keep them.
add_compile_options(-ffp-contract=off -fno-trapping-math -Wall -Wextra -Wshadow -Wvla
                    $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes>
                    $<$<BOOL:${HEADRACE_WERROR}>:-Werror>)

summarize(Compiler
          "${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}, ${CMAKE_C_COMPILER} ${CMAKE_C_FLAGS}")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
include(cmake/FFmpeg.cmake)
include(cmake/Simd.cmake)
include(cmake/Registry.cmake)
include(cmake/Kernels.cmake)
include(cmake/Nvtx.cmake)

# The C tests link these objects, to reach functions that the shared library hides.
add_library(headrace_objects OBJECT ${sources} ${registry_source} ${kernel_table_source})
target_include_directories(headrace_objects PUBLIC include src)
target_compile_definitions(headrace_objects PUBLIC _GNU_SOURCE HR_VERSION="${PROJECT_VERSION}")
find_package(Threads REQUIRED)
target_link_libraries(headrace_objects PUBLIC Threads::Threads ${CMAKE_DL_LIBS} m)
include(cmake/Codecs.cmake)
include(cmake/Remote.cmake)
include(cmake/Records.cmake)

include(cmake/Library.cmake)

if(HEADRACE_PYTHON)
  add_subdirectory(python)
  add_subdirectory(plugins/tensorflow)
endif()
if(HEADRACE_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
  add_subdirectory(bench)
endif()

print_summary()
