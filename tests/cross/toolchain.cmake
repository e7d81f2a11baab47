# Cross-compiles with Debian's compilers, and runs the tests under QEMU. In the environment,
# PROCESSOR is aarch64 or ppc64le, and SYSROOT holds that processor's libraries.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR $ENV{PROCESSOR})
set(CMAKE_SYSROOT $ENV{SYSROOT})
string(REPLACE ppc powerpc CMAKE_LIBRARY_ARCHITECTURE ${CMAKE_SYSTEM_PROCESSOR}-linux-gnu)
set(CMAKE_C_COMPILER ${CMAKE_LIBRARY_ARCHITECTURE}-gcc)
set(CMAKE_CXX_COMPILER ${CMAKE_LIBRARY_ARCHITECTURE}-g++)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-${CMAKE_SYSTEM_PROCESSOR} -L ${CMAKE_SYSROOT})
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)

# In QEMU 7.2, converting a POWER vector to integers spoils the lanes beside a NaN. This keeps the
# compiler from converting the NaNs whose results it will discard.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL ppc64le)
  set_source_files_properties(${CMAKE_SOURCE_DIR}/src/kernels/math/elementwise.c
                              PROPERTIES COMPILE_OPTIONS -ftrapping-math)
endif()
