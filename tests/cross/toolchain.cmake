# Cross-compiles with Debian's compilers, and runs the tests under QEMU. In the environment,
# PROCESSOR is aarch64 or ppc64le.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR $ENV{PROCESSOR})
string(REPLACE ppc powerpc triplet ${CMAKE_SYSTEM_PROCESSOR}-linux-gnu)
set(CMAKE_C_COMPILER ${triplet}-gcc)
set(CMAKE_CXX_COMPILER ${triplet}-g++)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-${CMAKE_SYSTEM_PROCESSOR} -L /usr/${triplet})
set(XXHASH_INCLUDE_DIR /usr/include CACHE PATH "xxHash is only a header, so the host's serves")
set(RAPIDJSON_INCLUDE_DIR /usr/include CACHE PATH "So is RapidJSON")
