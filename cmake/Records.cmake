# The libraries for databases and annotations.
require_library(LMDB liblmdb-dev HEADER lmdb.h LIBRARY lmdb)

# RapidJSON is compiled in from its headers, by the library's one C++ file.
require_library(RAPIDJSON rapidjson-dev HEADER rapidjson/reader.h)
target_sources(headrace_objects PRIVATE src/io/json_parser.cpp)
set_source_files_properties(src/io/json_parser.cpp PROPERTIES COMPILE_OPTIONS
                            "-std=c++17;-fno-exceptions;-fno-rtti;-fvisibility=hidden")

# The C library has iconv. But where GNU libiconv is on the search path, its header is the one read.
find_library(ICONV_LIBRARY iconv)
if(ICONV_LIBRARY)
  require_library(ICONV libc6-dev HEADER iconv.h LIBRARY iconv)
endif()
