# The image and audio libraries.
find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
find_package(GIF 5.1 REQUIRED)
find_package(TIFF 4.5 REQUIRED)

# CMake has no module for libwebp, and Debian ships no package configuration for it.
find_path(WEBP_INCLUDE_DIR webp/demux.h REQUIRED)
find_library(WEBP_LIBRARY webp REQUIRED)
find_library(WEBP_DEMUX_LIBRARY webpdemux REQUIRED)

target_include_directories(headrace_objects SYSTEM PRIVATE ${WEBP_INCLUDE_DIR})
target_link_libraries(headrace_objects PUBLIC JPEG::JPEG PNG::PNG GIF::GIF TIFF::TIFF
                                              ${WEBP_DEMUX_LIBRARY} ${WEBP_LIBRARY})

# Nor do these have a configuration on every system.
find_path(OPENJPEG_INCLUDE_DIR openjpeg.h PATH_SUFFIXES openjpeg-2.5 REQUIRED)
find_library(OPENJPEG_LIBRARY openjp2 REQUIRED)
find_path(DEFLATE_INCLUDE_DIR libdeflate.h REQUIRED)
find_library(DEFLATE_LIBRARY deflate REQUIRED)
find_path(LZ4_INCLUDE_DIR lz4.h REQUIRED)
find_library(LZ4_LIBRARY lz4 REQUIRED)
target_include_directories(headrace_objects SYSTEM PRIVATE ${OPENJPEG_INCLUDE_DIR}
                                                           ${DEFLATE_INCLUDE_DIR} ${LZ4_INCLUDE_DIR})
target_link_libraries(headrace_objects PUBLIC ${OPENJPEG_LIBRARY} ${DEFLATE_LIBRARY} ${LZ4_LIBRARY})

find_path(SNDFILE_INCLUDE_DIR sndfile.h REQUIRED)
find_library(SNDFILE_LIBRARY sndfile REQUIRED)
target_include_directories(headrace_objects SYSTEM PRIVATE ${SNDFILE_INCLUDE_DIR})
target_link_libraries(headrace_objects PUBLIC ${SNDFILE_LIBRARY})

# xxHash is compiled in from its header, once for each instruction set.
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
target_include_directories(headrace_objects SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
