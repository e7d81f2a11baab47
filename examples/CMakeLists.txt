# Links the shared library and sees only the public headers, as a user's program does.
add_executable(train_loader train_loader.c)
target_link_libraries(train_loader PRIVATE headrace)

add_executable(serve serve.c)
target_link_libraries(serve PRIVATE headrace)

add_library(posterize MODULE plugin/posterize.c)
target_link_libraries(posterize PRIVATE headrace)
