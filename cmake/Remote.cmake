# Reading URLs. libcurl is opened on first use, so only its header is needed.
find_path(CURL_INCLUDE_DIR curl/curl.h REQUIRED)
find_path(EXPAT_INCLUDE_DIR expat.h REQUIRED)
find_library(EXPAT_LIBRARY NAMES expat libexpat.so.1 REQUIRED)
target_include_directories(headrace_objects SYSTEM PRIVATE ${CURL_INCLUDE_DIR} ${EXPAT_INCLUDE_DIR})
target_link_libraries(headrace_objects PUBLIC ${EXPAT_LIBRARY})
