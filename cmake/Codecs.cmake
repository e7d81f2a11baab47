# The image and audio libraries.
find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
find_package(GIF 5.1 REQUIRED)
find_package(TIFF 4.5 REQUIRED)
foreach(name JPEG PNG GIF TIFF)
  target_link_libraries(headrace_objects PUBLIC ${name}::${name})
  list(GET ${name}_LIBRARIES 0 library)
  summarize(${name} ${library})
endforeach()

require_library(WEBP_DEMUX libwebp-dev HEADER webp/demux.h LIBRARY webpdemux)
require_library(WEBP libwebp-dev HEADER webp/decode.h LIBRARY webp)
require_library(OPENJPEG libopenjp2-7-dev HEADER openjpeg.h FOLDER openjpeg-2.5 LIBRARY openjp2)
require_library(DEFLATE libdeflate-dev HEADER libdeflate.h LIBRARY deflate)
require_library(LZ4 liblz4-dev HEADER lz4.h LIBRARY lz4)
require_library(SNDFILE libsndfile1-dev HEADER sndfile.h LIBRARY sndfile)

# xxHash is compiled in from its header, once for each instruction set.
require_library(XXHASH libxxhash-dev HEADER xxhash.h)
