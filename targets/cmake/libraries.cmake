# Third-party code, compiled from lists of files with the settings in config/. An image names its
# files of wolfCrypt in `wolfssl_crypto`, and ours that include some of wolfSSL's in `wrapped`.

# What it takes to include their headers.
add_library(${prefix}library_headers INTERFACE)
target_include_directories(${prefix}library_headers INTERFACE config core)
target_include_directories(${prefix}library_headers SYSTEM INTERFACE "${WOLFSSL_DIR}")
target_compile_definitions(${prefix}library_headers INTERFACE WOLFSSL_USER_SETTINGS)

# Each of these includes the file of wolfSSL's that it replaces. See docs/tuning.md.
function(qrig_use_tuned_arithmetic)
  list(REMOVE_ITEM wolfssl_crypto
    curve25519 logging poly1305 sha256 sha3 sp_c32 wc_mldsa wc_mlkem wc_mlkem_poly)
  set(tuned curve25519 logging mldsa mlkem p256 poly1305 sha256 sha3)
  list(TRANSFORM tuned REPLACE ".+" "core/crypto/\\0.c")
  set(wrapped ${wrapped} ${tuned} PARENT_SCOPE)
  set(wolfssl_crypto ${wolfssl_crypto} PARENT_SCOPE)
  # At -Os these spend much of a short record on calls and loop counters.
  set_source_files_properties(core/crypto/poly1305.c "${WOLFSSL_DIR}/wolfcrypt/src/chacha.c"
    PROPERTIES COMPILE_OPTIONS "-O2;-fpeel-loops")
endfunction()

# Takes any further files.
function(qrig_libraries)
  list(TRANSFORM wolfssl_crypto REPLACE ".+" "${WOLFSSL_DIR}/wolfcrypt/src/\\0.c")
  set(files ${wrapped} ${ARGN} ${wolfssl_crypto})
  add_library(${prefix}libraries OBJECT ${files})
  target_link_libraries(${prefix}libraries PRIVATE ${prefix}platform ${prefix}library_headers)
  target_compile_options(${prefix}libraries PRIVATE -Werror=implicit-function-declaration -Wno-cpp)
  if(QRIG_SANITIZE)
    # Their undefined behaviour is not ours to fix, and checking for it triples the build time.
    set_source_files_properties(${files} PROPERTIES COMPILE_FLAGS -fno-sanitize=undefined)
  endif()
endfunction()
