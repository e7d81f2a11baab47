# Cross-compiles for 64-bit Arm with Debian's compilers, and runs the tests under QEMU.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L /usr/aarch64-linux-gnu)
set(XXHASH_INCLUDE_DIR /usr/include CACHE PATH "xxHash is only a header, so the host's serves")
set(RAPIDJSON_INCLUDE_DIR /usr/include CACHE PATH "So is RapidJSON")
set(EXPAT_INCLUDE_DIR /usr/include CACHE PATH "Expat's header is the same on all processors")
