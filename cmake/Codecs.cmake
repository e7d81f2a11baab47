# The image libraries.
find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
find_package(GIF 5.1 REQUIRED)

# CMake has no module for libwebp, and Debian ships no package configuration for it.
find_path(WEBP_INCLUDE_DIR webp/demux.h REQUIRED)
find_library(WEBP_LIBRARY webp REQUIRED)
find_library(WEBP_DEMUX_LIBRARY webpdemux REQUIRED)

target_include_directories(headrace_objects SYSTEM PRIVATE ${WEBP_INCLUDE_DIR})
target_link_libraries(headrace_objects PUBLIC JPEG::JPEG PNG::PNG GIF::GIF
                                              ${WEBP_DEMUX_LIBRARY} ${WEBP_LIBRARY})

# xxHash is compiled in from its header, once for each instruction set.
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
target_include_directories(headrace_objects SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
