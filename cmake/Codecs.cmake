# The image libraries.
find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
target_link_libraries(headrace_objects PUBLIC JPEG::JPEG PNG::PNG)
