target_compile_definitions(library_headers INTERFACE QR_SERVER _GNU_SOURCE)
target_compile_options(platform INTERFACE -O2 -fstack-protector-strong)
target_link_options(platform INTERFACE -pthread -Wl,-z,noexecstack,-z,relro,-z,now)
target_sources(libraries PRIVATE
  "${WOLFSSL_DIR}/wolfcrypt/src/aes.c" "${LIBCOAP_DIR}/src/coap_mem.c" "${LIBCOAP_DIR}/src/coap_time.c"
  server/random.c)

# wolfSSL chooses among these at run time, by what the processor has.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" AND CMAKE_SIZEOF_VOID_P EQUAL 8)
  enable_language(ASM)
  set(assembly
    aes_x86_64 aes_gcm chacha fe_x25519 poly1305 sha256 sha3 sha512 sp_x86_64 wc_mldsa wc_mlkem)
  list(TRANSFORM assembly REPLACE ".+" "${WOLFSSL_DIR}/wolfcrypt/src/\\0_asm.S")
  target_sources(libraries PRIVATE
    ${assembly} "${WOLFSSL_DIR}/wolfcrypt/src/cpuid.c" "${WOLFSSL_DIR}/wolfcrypt/src/sp_x86_64.c")
  set_source_files_properties("${WOLFSSL_DIR}/wolfcrypt/src/aes.c" PROPERTIES COMPILE_OPTIONS -maes)
else()
  target_compile_definitions(library_headers INTERFACE QR_PORTABLE)
endif()

include(server/source/source.cmake)

set(daemon
  address connection_ids connections dtls exchange http identities kernel_feed limiter log main metrics
  options places proxy request resources routing service sessions worker)
list(TRANSFORM daemon REPLACE ".+" "server/\\0.c")
qrig_executable(qrig-server ${daemon} core/algorithms.c core/number_reply.c)
target_link_libraries(qrig-server PRIVATE libraries source microhttpd curl)
target_link_options(qrig-server PRIVATE -Wl,--wrap=bind,--wrap=wolfSSL_dtls_cid_set
  -Wl,--wrap=coap_endpoint_get_session,--wrap=coap_handle_dgram)

qrig_executable(qrig-sample server/sample.c)
target_link_libraries(qrig-sample PRIVATE libraries source)

include(server/load/load.cmake OPTIONAL)
