# The libraries for databases and annotations.
find_path(LMDB_INCLUDE_DIR lmdb.h REQUIRED)
find_library(LMDB_LIBRARY lmdb REQUIRED)
target_link_libraries(headrace_objects PUBLIC ${LMDB_LIBRARY})

# RapidJSON is compiled in from its headers, by the library's one C++ file.
find_path(RAPIDJSON_INCLUDE_DIR rapidjson/reader.h REQUIRED)
target_sources(headrace_objects PRIVATE src/io/json_parser.cpp)
set_source_files_properties(src/io/json_parser.cpp PROPERTIES COMPILE_OPTIONS
                            "-std=c++17;-fno-exceptions;-fno-rtti;-fvisibility=hidden")

target_include_directories(headrace_objects SYSTEM PRIVATE ${LMDB_INCLUDE_DIR}
                                                           ${RAPIDJSON_INCLUDE_DIR})
