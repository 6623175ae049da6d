# wolfSSL and libcoap, as the entropy client and the server need them.
include(cmake/libraries.cmake)
set(wolfssl_tls dtls dtls13 internal keys ssl tls tls13 wolfio)
set(wolfssl_crypto
  asn chacha chacha20_poly1305 coding curve25519 ecc ed25519 error fe_low_mem
  fe_operations ge_low_mem ge_operations hash hmac kdf logging memory poly1305 random sha sha256
  sha3 sha512 sp_c32 sp_c64 sp_int wc_encrypt wc_mldsa wc_mlkem wc_mlkem_poly wc_port wolfmath)
set(libcoap
  address asn1 async block cache debug dtls encode event hashkey io layers net netif option oscore
  pdu prng proxy resource session str subscribe tcp threadsafe uri wolfssl ws)
if(QRIG_KEX STREQUAL "none")
  # Plain CoAP needs next to nothing of wolfSSL.
  set(wolfssl_tls "")
  set(wolfssl_crypto memory)
  list(TRANSFORM libcoap REPLACE "^wolfssl$" notls)
elseif(QRIG_KEX AND NOT QRIG_KEX STREQUAL "p256" AND NOT QRIG_SIG STREQUAL "ecdsa-p256")
  list(REMOVE_ITEM wolfssl_tls internal ssl)
  set(wrapped core/glue/internal_without_ecc.c core/glue/ssl_without_ecc.c)
endif()
if(QRIG_PROFILE STREQUAL "fast" AND NOT QRIG_KEX STREQUAL "none")
  qrig_use_tuned_arithmetic()
endif()

list(TRANSFORM wolfssl_tls REPLACE ".+" "${WOLFSSL_DIR}/src/\\0.c")
list(TRANSFORM libcoap REPLACE ".+" "${LIBCOAP_DIR}/src/coap_\\0.c")
qrig_libraries(${wolfssl_tls} ${libcoap})
target_include_directories(${prefix}library_headers SYSTEM INTERFACE "${LIBCOAP_DIR}/include")
