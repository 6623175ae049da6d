# wolfSSL and libcoap, compiled from a list of files with the settings in config/.
set(wolfssl_tls dtls dtls13 internal keys ssl tls tls13 wolfio)
set(wolfssl_crypto
  asn chacha chacha20_poly1305 coding curve25519 ecc ed25519 error fe_low_mem
  fe_operations ge_low_mem ge_operations hash hmac kdf logging memory poly1305 random sha sha256
  sha3 sha512 sp_c32 sp_c64 sp_int wc_encrypt wc_mldsa wc_mlkem wc_mlkem_poly wc_port wolfmath)
set(libcoap
  address asn1 async block cache debug dtls encode event hashkey io layers net netif option oscore
  pdu prng proxy resource session str subscribe tcp threadsafe uri wolfssl ws)
if(QRIG_KEX STREQUAL "none")
  # The pool's BLAKE2s is all that is left of wolfSSL.
  set(wolfssl_tls "")
  set(wolfssl_crypto memory)
  list(TRANSFORM libcoap REPLACE "^wolfssl$" notls)
elseif(QRIG_KEX AND NOT QRIG_KEX STREQUAL "p256" AND NOT QRIG_SIG STREQUAL "ecdsa-p256")
  list(REMOVE_ITEM wolfssl_tls internal ssl)
  set(wrapped core/glue/internal_without_ecc.c core/glue/ssl_without_ecc.c)
endif()
if(QRIG_PROFILE STREQUAL "fast" AND NOT QRIG_KEX STREQUAL "none")
  # Each of these includes the file of wolfSSL's that it replaces. See docs/tuning.md.
  list(REMOVE_ITEM wolfssl_crypto
    curve25519 logging poly1305 sha256 sha3 sp_c32 wc_mldsa wc_mlkem wc_mlkem_poly)
  set(tuned curve25519 logging mldsa mlkem p256 poly1305 sha256 sha3)
  list(TRANSFORM tuned REPLACE ".+" "core/crypto/\\0.c")
  list(APPEND wrapped ${tuned})
  # At -Os these spend much of a short record on calls and loop counters.
  set_source_files_properties(core/crypto/poly1305.c "${WOLFSSL_DIR}/wolfcrypt/src/chacha.c"
    PROPERTIES COMPILE_OPTIONS "-O2;-fpeel-loops")
endif()

list(TRANSFORM wolfssl_tls REPLACE ".+" "${WOLFSSL_DIR}/src/\\0.c")
list(TRANSFORM wolfssl_crypto REPLACE ".+" "${WOLFSSL_DIR}/wolfcrypt/src/\\0.c")
list(TRANSFORM libcoap REPLACE ".+" "${LIBCOAP_DIR}/src/coap_\\0.c")

# What it takes to include their headers.
add_library(${prefix}library_headers INTERFACE)
target_include_directories(${prefix}library_headers INTERFACE config core)
target_include_directories(${prefix}library_headers SYSTEM INTERFACE
  "${WOLFSSL_DIR}" "${LIBCOAP_DIR}/include")
target_compile_definitions(${prefix}library_headers INTERFACE WOLFSSL_USER_SETTINGS)

add_library(${prefix}libraries OBJECT ${wrapped} ${wolfssl_tls} ${wolfssl_crypto} ${libcoap})
target_link_libraries(${prefix}libraries PRIVATE ${prefix}platform ${prefix}library_headers)
target_compile_options(${prefix}libraries PRIVATE -Werror=implicit-function-declaration -Wno-cpp)
if(QRIG_SANITIZE)
  # Their undefined behaviour is not ours to fix, and checking for it triples the build time.
  set_source_files_properties(${wrapped} ${wolfssl_tls} ${wolfssl_crypto} ${libcoap}
    PROPERTIES COMPILE_FLAGS -fno-sanitize=undefined)
endif()
