# One module for each FFmpeg, which the library looks for in its own folder. See src/codecs/ffmpeg.
set(HEADRACE_FFMPEG_PREFIXES "" CACHE STRING
    "Installations of FFmpeg to build modules for, in place of the system's")

file(GLOB ffmpeg_module_sources CONFIGURE_DEPENDS src/codecs/ffmpeg/module/*.c)
list(REMOVE_ITEM sources ${ffmpeg_module_sources})
set(ffmpeg_modules "")

# The arguments narrow the search.
function(add_ffmpeg_module)
  find_path(headers libavformat/avformat.h PATH_SUFFIXES include ffmpeg NO_CACHE ${ARGN})
  foreach(name avformat avcodec avutil)
    find_library(${name} ${name} PATH_SUFFIXES lib NO_CACHE ${ARGN})
  endforeach()
  if(NOT (HEADRACE_FFMPEG AND headers AND avformat AND avcodec AND avutil))
    leave_out(FFMPEG "install FFmpeg (libavformat-dev in Debian), or add it to CMAKE_PREFIX_PATH")
    return()
  endif()
  file(REAL_PATH ${avcodec} versioned)
  string(REGEX MATCH "\\.so\\.([0-9]+)" _ ${versioned})
  set(module headrace_ffmpeg${CMAKE_MATCH_1})
  summarize(FFMPEG ${versioned})

  add_library(${module} MODULE ${ffmpeg_module_sources})
  target_include_directories(${module} PRIVATE include src)
  target_include_directories(${module} SYSTEM PRIVATE ${headers})
  target_compile_definitions(${module} PRIVATE _GNU_SOURCE)
  target_link_libraries(${module} PRIVATE ${avformat} ${avcodec} ${avutil} m)
  target_link_options(${module} PRIVATE -Wl,--allow-shlib-undefined)
  set(ffmpeg_modules ${ffmpeg_modules} ${module} PARENT_SCOPE)
endfunction()

foreach(prefix ${HEADRACE_FFMPEG_PREFIXES})
  add_ffmpeg_module(PATHS ${prefix} NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
endforeach()
if(NOT HEADRACE_FFMPEG_PREFIXES)
  add_ffmpeg_module()
endif()

# NVDEC needs only these headers: its library comes with the driver.
find_path(NVCODEC_INCLUDE_DIR ffnvcodec/dynlink_nvcuvid.h)
if(NVCODEC_INCLUDE_DIR)
  list(FILTER sources EXCLUDE REGEX "/src/codecs/video/no_nvdec\\.c$")
  file(GLOB nvdec_sources src/codecs/video/nvdec*.c)
  set_source_files_properties(${nvdec_sources} PROPERTIES INCLUDE_DIRECTORIES ${NVCODEC_INCLUDE_DIR})
else()
  message(STATUS "nv-codec-headers was not found, so videos will be decoded on the CPU")
  list(FILTER sources EXCLUDE REGEX "/src/codecs/video/nvdec[^/]*$")
endif()
