# The algorithms of one implementation, with the primitive and leakage trials.
include(cmake/libraries.cmake)
string(REGEX REPLACE "^primitives-([a-z]+).*" "\\1" implementation "${QRIG_APPLICATION}")
string(TOUPPER "${implementation}" macro)
target_compile_definitions(${prefix}library_headers INTERFACE
  QR_PRIMITIVES QR_IMPLEMENTATION_${macro})

# With AES, these serve every implementation's known-answer test.
set(wolfssl_crypto memory sha256)
set(own primitives/${implementation}.c)
set(third_party "")
if(implementation MATCHES "^(wolfssl|tuned)$")
  list(APPEND wolfssl_crypto
    asn curve25519 ecc ed25519 falcon fe_low_mem fe_operations ge_low_mem ge_operations hash hmac
    random sha3 sha512 sp_c32 sp_c64 sp_int wc_mldsa wc_mlkem wc_mlkem_poly wc_port wc_slhdsa
    wolfmath)
  set(own curve25519 ml_dsa ml_kem p256 schemes)
  if(implementation STREQUAL "tuned")
    qrig_use_tuned_arithmetic()
  else()
    list(APPEND own falcon slh_dsa)
  endif()
  list(TRANSFORM own REPLACE ".+" "primitives/wolfssl/\\0.c")
elseif(implementation STREQUAL "pqclean")
  file(GLOB third_party "${PQCLEAN_DIR}/crypto_*/*/clean/*.c" "${PQCLEAN_DIR}/common/fips202.c")
  target_include_directories(${prefix}library_headers SYSTEM INTERFACE
    "${PQCLEAN_DIR}" "${PQCLEAN_DIR}/common")
  set_source_files_properties("${PQCLEAN_DIR}/common/fips202.c"
    PROPERTIES COMPILE_DEFINITIONS "malloc=qr_pqclean_malloc;free=qr_pqclean_free")
endif()

qrig_libraries(${third_party})
include(core/base.cmake)
set(trials bench buffers commands random trial_leakage trial_primitive)
list(TRANSFORM trials REPLACE ".+" "primitives/\\0.c")
qrig_core(${own} ${trials})
target_include_directories(${prefix}core PRIVATE primitives)
if(implementation STREQUAL "liboqs")
  include(primitives/liboqs.cmake)
endif()
