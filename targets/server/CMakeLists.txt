# The entropy server, the sampler of raw sources, the maker of keys, and the load generator.
include(../entropy/protocol/libraries.cmake)
qrig_dtls(SETTINGS wolfssl_settings.h TLS internal ssl CRYPTO aes falcon wc_slhdsa)
qrig_libcoap(block wolfssl mem time)
target_sources(qrig_libraries PRIVATE random.c)
target_compile_definitions(qrig_library_headers INTERFACE QR_SERVER QR_WITH_ALL _GNU_SOURCE)
target_compile_options(qrig_platform INTERFACE -O2 -fstack-protector-strong)
target_link_options(qrig_platform INTERFACE -pthread -Wl,-z,noexecstack,-z,relro,-z,now)

# wolfSSL chooses among these at run time, by what the processor has.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" AND CMAKE_SIZEOF_VOID_P EQUAL 8)
  qrig_wolfssl(CRYPTO cpuid sp_x86_64)
  qrig_third_party_options(-maes "${WOLFSSL_DIR}/wolfcrypt/src/aes.c")
  enable_language(ASM)
  set(CMAKE_ASM_COMPILER_LAUNCHER ${CMAKE_C_COMPILER_LAUNCHER})
  set(assembly
    aes_x86_64 aes_gcm chacha fe_x25519 poly1305 sha256 sha3 sha512 sp_x86_64 wc_mldsa wc_mlkem)
  list(TRANSFORM assembly REPLACE ".+" "${WOLFSSL_DIR}/wolfcrypt/src/\\0_asm.S")
  add_library(qrig_assembly OBJECT ${assembly})
  target_link_libraries(qrig_assembly PRIVATE qrig_platform qrig_library_headers)
  target_sources(qrig_libraries INTERFACE $<TARGET_OBJECTS:qrig_assembly>)
else()
  target_compile_definitions(qrig_library_headers INTERFACE QR_PORTABLE)
endif()

add_subdirectory(source)

qrig_executable(qrig-server
  address.c connection_ids.c connections.c dtls.c exchange.c http.c identities.c kernel_feed.c
  limiter.c log.c main.c metrics.c options.c places.c proxy.c psks.c request.c resources.c
  revocations.c routing.c service.c serving.c sessions.c tickets.c worker.c
  ../entropy/protocol/der.c ../entropy/protocol/number_reply.c ../runtime/common/algorithms.c)
set_source_files_properties(main.c PROPERTIES COMPILE_DEFINITIONS "QR_BUILD_ID=\"${QRIG_BUILD_ID}\"")
target_link_libraries(qrig-server PRIVATE qrig_libraries qrig_source microhttpd curl)
target_link_options(qrig-server PRIVATE -Wl,--wrap=bind,--wrap=wolfSSL_dtls_cid_set
  -Wl,--wrap=coap_endpoint_get_session,--wrap=coap_handle_dgram
  -Wl,--wrap=ProcessPeerCerts,--wrap=FindPskSuite,--wrap=DoClientTicket_ex
  -Wl,--wrap=coap_netif_dgrm_write,--wrap=wc_CertGetPubKey)

qrig_executable(qrig-sample sample.c)
target_link_libraries(qrig-sample PRIVATE qrig_libraries qrig_source)

qrig_executable(qrig-keys keys.c)
target_link_libraries(qrig-keys PRIVATE qrig_libraries qrig_library_headers)

# It shares the server's wolfSSL, so that it can keep the server busy.
qrig_executable(qrig-load
  load/main.c load/message.c load/options.c load/session.c load/tally.c load/tls.c
  ../runtime/common/algorithms.c)
target_link_libraries(qrig-load PRIVATE qrig_libraries qrig_library_headers)
