target_compile_definitions(library_headers INTERFACE QR_SERVER _GNU_SOURCE)
target_compile_options(platform INTERFACE -O2 -fstack-protector-strong)
target_sources(libraries PRIVATE
  "${WOLFSSL_DIR}/wolfcrypt/src/aes.c" "${LIBCOAP_DIR}/src/coap_mem.c" "${LIBCOAP_DIR}/src/coap_time.c")

qrig_executable(qrig-server
  core/algorithms.c
  server/identities.c
  server/listener.c
  server/main.c
  server/resources.c
  server/source.c)
target_link_libraries(qrig-server PRIVATE libraries library_headers)
