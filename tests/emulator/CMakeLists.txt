# A stand-in for the CUDA driver, which runs the .cu files on the host. See README.md.
enable_language(CXX)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

add_library(emulator_core OBJECT driver.cpp fiber.cpp grid.cpp)
target_include_directories(emulator_core PUBLIC ${PROJECT_SOURCE_DIR}/include
                                                ${PROJECT_SOURCE_DIR}/src)
# ThreadSanitizer cannot follow the fibers, and AddressSanitizer's marks would outlive them.
target_compile_options(emulator_core PUBLIC -O2 -fno-sanitize=thread PRIVATE -fno-sanitize=address)
# What kernels need: a GPU faults on a misaligned access, and lets any type alias any other.
target_compile_options(emulator_core INTERFACE -fsanitize=alignment
                       -fsanitize-undefined-trap-on-error -fno-strict-aliasing -Wno-unknown-pragmas)
target_link_libraries(emulator_core PUBLIC Threads::Threads)

set_source_files_properties(${kernel_sources} PROPERTIES LANGUAGE CXX COMPILE_OPTIONS
                            "-include;${CMAKE_CURRENT_SOURCE_DIR}/cuda.h")
add_library(emulator SHARED ${kernel_sources})
target_link_libraries(emulator PRIVATE emulator_core)
target_link_options(emulator PRIVATE -Wl,-Bsymbolic)
set_target_properties(emulator PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/emulator)

add_executable(test_emulator test_emulator.cpp)
target_link_libraries(test_emulator PRIVATE emulator_core)
add_test(NAME test_emulator COMMAND test_emulator)

# A stand-in for the driver's video library, with the FFmpeg of the first module.
if(NVCODEC_INCLUDE_DIR AND ffmpeg_modules)
  list(GET ffmpeg_modules 0 module)
  add_library(nvcuvid SHARED nvcuvid.c)
  target_include_directories(nvcuvid SYSTEM PRIVATE ${NVCODEC_INCLUDE_DIR}
                             $<TARGET_PROPERTY:${module},INCLUDE_DIRECTORIES>)
  get_target_property(libraries ${module} LINK_LIBRARIES)
  target_link_libraries(nvcuvid PRIVATE ${libraries})
  set_target_properties(nvcuvid PROPERTIES SOVERSION 1 C_VISIBILITY_PRESET default
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/emulator)
  add_dependencies(emulator nvcuvid)
endif()
