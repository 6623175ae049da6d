# wolfSSL and libcoap, as the client and the server both need them.

# Takes the arguments of qrig_wolfssl. The caller adds wolfSSL's internal.c and ssl.c, or its own
# wrappers of them.
function(qrig_dtls)
  qrig_wolfssl(${ARGN}
    TLS dtls dtls13 keys tls tls13 wolfio
    CRYPTO
      asn chacha chacha20_poly1305 coding curve25519 ecc ed25519 error fe_low_mem fe_operations
      ge_low_mem ge_operations hash hmac kdf logging memory poly1305 random sha sha256 sha3 sha512
      sp_c32 sp_c64 sp_int wc_encrypt wc_mldsa wc_mlkem wc_mlkem_poly wc_port wolfmath)
endfunction()

# Takes further files of libcoap's, such as block, and one of its back ends.
function(qrig_libcoap)
  qrig_use_source(libcoap)
  set(files
    address asn1 async cache debug dtls encode event hashkey io layers net netif option oscore
    pdu prng proxy resource session str subscribe tcp threadsafe uri ws ${ARGN})
  list(TRANSFORM files REPLACE ".+" "${LIBCOAP_DIR}/src/coap_\\0.c")
  qrig_third_party(${files})
  target_include_directories(qrig_library_headers INTERFACE "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  target_include_directories(qrig_library_headers SYSTEM INTERFACE "${LIBCOAP_DIR}/include")
endfunction()
