# A user's own C. The harness copies it into one folder, and lists it in that folder's
# benchmark.cmake: own_sources, own_includes, uses_wolfcrypt, and for a scheme its kind and prefix.
set(QRIG_BENCHMARK_DIR "" CACHE PATH "That folder")
set(QRIG_BENCHMARK_EMPTY OFF CACHE BOOL "Leaves the user's code out, to measure all the rest")
include("${QRIG_BENCHMARK_DIR}/benchmark.cmake")
qrig_hide_path("${QRIG_BENCHMARK_DIR}" benchmark)
list(TRANSFORM own_sources PREPEND "${QRIG_BENCHMARK_DIR}/")
list(TRANSFORM own_includes PREPEND "${QRIG_BENCHMARK_DIR}/")

if(needs_pqclean_common)
  qrig_use_source(pqclean_common)
  file(GLOB common "${PQCLEAN_COMMON_DIR}/cfiles/*.c")
  list(APPEND own_sources ${common})
  list(APPEND own_includes "${PQCLEAN_COMMON_DIR}/include" "${CMAKE_CURRENT_SOURCE_DIR}/pqclean")
endif()

set(driver function.c)
set(empty empty/empty.c)
if(scheme_kind)
  set(driver scheme.c)
  set(empty empty/scheme.c)
  set_source_files_properties(scheme.c TARGET_DIRECTORY qrig_firmware PROPERTIES
    COMPILE_DEFINITIONS "QR_PREFIX=${scheme_prefix};QR_IS_${scheme_kind}"
    COMPILE_OPTIONS "-isystem;$<JOIN:${own_includes},;-isystem;>")
  set_source_files_properties(${empty} PROPERTIES COMPILE_DEFINITIONS "QR_PREFIX=${scheme_prefix}")
endif()
if(QRIG_BENCHMARK_EMPTY)
  set(own_sources ${empty})
elseif(uses_wolfcrypt)
  qrig_wolfssl(CRYPTO
    asn curve25519 ecc ed25519 fe_low_mem fe_operations ge_low_mem ge_operations hash hmac kdf
    random sha256 sha3 sha512 sp_c32 sp_c64 sp_int wc_mldsa wc_mlkem wc_mlkem_poly wc_port wolfmath)
endif()
if(own_sources MATCHES "\\.[sS](;|$)")
  enable_language(ASM)
endif()

# The user's files get none of our warnings, and none of our folders but the one with their header.
add_library(qrig_own OBJECT ${own_sources})
set_target_properties(qrig_own PROPERTIES C_EXTENSIONS ON)
target_link_libraries(qrig_own PRIVATE qrig_platform)
target_include_directories(qrig_own PRIVATE ${own_includes} include)
target_compile_options(qrig_own PRIVATE
  $<$<COMPILE_LANGUAGE:C>:-Werror=implicit-function-declaration>)
if(uses_wolfcrypt)
  target_link_libraries(qrig_own PRIVATE qrig_library_headers)
endif()
foreach(name malloc calloc realloc aligned_alloc posix_memalign strdup free exit)
  target_compile_definitions(qrig_own PRIVATE ${name}=qr_own_${name})
endforeach()

target_include_directories(qrig_firmware PRIVATE include)
# The first stack holds almost anything, and the harness judges the peak against the board's `stack`.
qrig_application(NEEDS instruments STACK_BYTES 1048576 LINUX_STACK_BYTES 16777216
  SOURCES commands.c libc.c ${driver} $<TARGET_OBJECTS:qrig_own>)
