# Third-party code, compiled from lists of files with our settings.

# The headers that firmware, ports and Linux programs all use.
add_library(qrig_common INTERFACE)
target_include_directories(qrig_common INTERFACE runtime/common)

# What it takes to include the libraries' headers.
add_library(qrig_library_headers INTERFACE)
target_include_directories(qrig_library_headers INTERFACE config)
target_link_libraries(qrig_library_headers INTERFACE qrig_common)
target_compile_definitions(qrig_library_headers INTERFACE WOLFSSL_USER_SETTINGS)

add_library(qrig_libraries OBJECT)
target_link_libraries(qrig_libraries PRIVATE qrig_platform qrig_library_headers)
target_compile_options(qrig_libraries PRIVATE -Werror=implicit-function-declaration -Wno-cpp)

# Gives compiler options to some files of qrig_libraries, from any folder.
function(qrig_third_party_options options)
  set_property(SOURCE ${ARGN} TARGET_DIRECTORY qrig_libraries
    APPEND PROPERTY COMPILE_OPTIONS ${options})
endfunction()

# Adds files that are not ours to the image. They are compiled without our warnings.
function(qrig_third_party)
  foreach(file ${ARGN})
    cmake_path(ABSOLUTE_PATH file NORMALIZE)
    target_sources(qrig_libraries PRIVATE "${file}")
    if(QRIG_SANITIZE)
      # Their undefined behaviour is not ours to fix, and checking for it triples the build time.
      qrig_third_party_options(-fno-sanitize=undefined "${file}")
    endif()
  endforeach()
endfunction()

# Adds wolfSSL to the image.
#   SETTINGS file   The application's header, in place of config/wolfcrypt_settings.h.
#   CRYPTO name...  Files of wolfcrypt/src, without their suffix.
#   TLS name...     Files of src.
#   TUNED           Our arithmetic in place of wolfSSL's. See docs/tuning.md.
function(qrig_wolfssl)
  cmake_parse_arguments(PARSE_ARGV 0 arg TUNED SETTINGS "CRYPTO;TLS")
  if(arg_SETTINGS)
    cmake_path(ABSOLUTE_PATH arg_SETTINGS NORMALIZE)
    cmake_path(GET arg_SETTINGS PARENT_PATH folder)
    cmake_path(GET arg_SETTINGS FILENAME name)
    target_include_directories(qrig_library_headers INTERFACE "${folder}")
    target_compile_definitions(qrig_library_headers INTERFACE "QR_SETTINGS=\"${name}\"")
  endif()
  if(arg_TUNED)
    # Each of ours includes the file of wolfSSL's that it replaces.
    list(REMOVE_ITEM arg_CRYPTO
      curve25519 logging poly1305 sha256 sha3 sp_c32 wc_mldsa wc_mlkem wc_mlkem_poly)
    cmake_path(SET ours NORMALIZE "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../runtime/crypto")
    foreach(name curve25519 logging mldsa mlkem p256 poly1305 sha256 sha3)
      qrig_third_party("${ours}/${name}.c")
    endforeach()
    target_compile_definitions(qrig_library_headers INTERFACE QR_TUNED)
    if("kdf" IN_LIST arg_CRYPTO)
      list(REMOVE_ITEM arg_CRYPTO kdf)
      qrig_third_party("${ours}/hkdf.c")
    endif()
    # Otherwise the compiler would turn its loops back into calls of memcpy.
    qrig_third_party("${ours}/copy.c")
    qrig_third_party_options(-fno-tree-loop-distribute-patterns "${ours}/copy.c")
    # At -Os these spend much of a short record on calls and loop counters.
    qrig_third_party_options("-O2;-fpeel-loops"
      "${ours}/poly1305.c" "${WOLFSSL_DIR}/wolfcrypt/src/chacha.c")
  endif()
  list(TRANSFORM arg_TLS REPLACE ".+" "${WOLFSSL_DIR}/src/\\0.c")
  list(TRANSFORM arg_CRYPTO REPLACE ".+" "${WOLFSSL_DIR}/wolfcrypt/src/\\0.c")
  qrig_third_party(${arg_TLS} ${arg_CRYPTO})
endfunction()
