# A file's name gives its instruction set. Callers choose among them with hr_cpu_features().
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(avx2_sources ${sources})
  list(FILTER avx2_sources INCLUDE REGEX "_avx2\\.c$")
  set_source_files_properties(${avx2_sources} PROPERTIES COMPILE_OPTIONS "-mavx2;-mbmi;-mbmi2;-mf16c")
  # Every processor with BMI2 has this too.
  set_property(SOURCE src/codecs/audio/plain_flac_avx2.c APPEND PROPERTY COMPILE_OPTIONS -mlzcnt)
  set_property(SOURCE src/base/digest_avx512.c PROPERTY COMPILE_OPTIONS -mavx512f)
  set_property(SOURCE src/io/containers/crc32c_avx512.c PROPERTY COMPILE_OPTIONS -mavx512f -mvpclmulqdq)
else()
  list(FILTER sources EXCLUDE REGEX "_avx(2|512)\\.c$")
endif()

if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  list(FILTER sources EXCLUDE REGEX "_neon\\.c$")
else()
  set_source_files_properties(src/io/containers/crc32c_neon.c PROPERTIES COMPILE_OPTIONS
                              -march=armv8-a+crc)
endif()

# Loops with sqrt are vectorised only if nothing reads errno. No result changes.
set(sqrt_sources ${sources})
list(FILTER sqrt_sources INCLUDE REGEX "/kernels/(random/draw|math/elementwise|audio/routines)(_avx2)?\\.c$")
set_property(SOURCE ${sqrt_sources} APPEND PROPERTY COMPILE_OPTIONS -fno-math-errno)
