# The algorithms of one implementation, with the primitive and leakage trials. The image's name says
# which: primitives-wolfssl, -tuned, -pqclean, -mlkem-native, -mldsa-native, -control or
# -liboqs-FAMILY.
set(implementations "wolfssl|tuned|pqclean|mlkem-native|mldsa-native|control|liboqs")
if(NOT QRIG_APPLICATION MATCHES "^primitives-(${implementations})(-(.+))?$")
  message(FATAL_ERROR "There is no image of primitives named \"${QRIG_APPLICATION}\".")
endif()
set(implementation "${CMAKE_MATCH_1}")
set(family "${CMAKE_MATCH_3}")
string(REPLACE "-" "_" identifier "${implementation}")
string(TOUPPER "${identifier}" macro)
target_compile_definitions(qrig_library_headers INTERFACE QR_IMPLEMENTATION_${macro})

# SHA-256 serves every implementation's known-answer test.
set(wolfssl CRYPTO sha256)
set(schemes "")
if(implementation MATCHES "^(wolfssl|tuned)$")
  list(APPEND wolfssl
    asn curve25519 ecc ed25519 falcon fe_low_mem fe_operations ge_low_mem ge_operations hash hmac
    random sha3 sha512 sp_c32 sp_c64 sp_int wc_mldsa wc_mlkem wc_mlkem_poly wc_port wc_slhdsa
    wolfmath)
  set(schemes RUNTIME schemes/ml_dsa.c
    SOURCES wolfssl/curve25519.c wolfssl/ml_kem.c wolfssl/p256.c wolfssl/schemes.c)
  if(implementation STREQUAL "tuned")
    list(APPEND wolfssl TUNED)
  else()
    list(APPEND schemes wolfssl/slh_dsa.c RUNTIME schemes/falcon.c)
  endif()
elseif(implementation STREQUAL "pqclean")
  qrig_use_source(pqclean --pqclean)
  file(GLOB files "${PQCLEAN_DIR}/crypto_*/*/clean/*.c")
  qrig_third_party(${files} "${PQCLEAN_DIR}/common/fips202.c")
  qrig_third_party_options("-Dmalloc=qr_pqclean_malloc;-Dfree=qr_pqclean_free"
    "${PQCLEAN_DIR}/common/fips202.c")
  target_include_directories(qrig_library_headers SYSTEM INTERFACE
    "${PQCLEAN_DIR}" "${PQCLEAN_DIR}/common")
  set(schemes SOURCES pqclean.c)
elseif(implementation MATCHES "-native$")
  add_subdirectory(peers)
  set(schemes SOURCES peers/glue.c peers/${identifier}.c)
elseif(implementation STREQUAL "control")
  set(schemes SOURCES control.c)
else()
  add_subdirectory(liboqs)
  set(schemes NEEDS linux)
endif()
qrig_wolfssl(SETTINGS wolfssl_settings.h ${wolfssl})

# The first stack holds every operation, and the harness judges the peak against the board's
# `stack`. On Linux, some of liboqs's algorithms keep megabytes there.
qrig_application(NEEDS instruments STACK_BYTES 131072 LINUX_STACK_BYTES 16777216 ${schemes}
  SOURCES bench.c buffers.c commands.c random.c trial_leakage.c trial_primitive.c)
