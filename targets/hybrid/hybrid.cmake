# The hybrid QKD session and its controls: the agent is the client, and the server is built beside it.
include(cmake/libraries.cmake)
if(NOT QRIG_TARGET STREQUAL "host")
  message(FATAL_ERROR "The hybrid session is for Linux boards.")
endif()
include(CheckIncludeFiles)
check_include_files("curl/curl.h;jansson.h" has_curl_and_jansson)
if(NOT has_curl_and_jansson)
  message(FATAL_ERROR "Install the packages libcurl4-openssl-dev and libjansson-dev.")
endif()
target_compile_definitions(library_headers INTERFACE QR_HYBRID _DEFAULT_SOURCE)

set(wolfssl_crypto
  asn coding curve25519 ecc ed25519 error fe_operations ge_operations hash hmac kdf logging memory
  random rsa sha sha256 sha3 sha512 sp_c32 sp_c64 sp_int wc_encrypt wc_mldsa wc_mlkem wc_mlkem_poly
  wc_port wolfmath)
set(tls internal keys ssl tls tls13 wolfio)
list(TRANSFORM tls REPLACE ".+" "${WOLFSSL_DIR}/src/\\0.c")
qrig_libraries(${tls})

include(core/base.cmake)
set(own client combine commands kme messages stream suite)
list(TRANSFORM own REPLACE ".+" "hybrid/\\0.c")
qrig_core(${own} core/algorithms.c)
target_link_libraries(core PUBLIC curl jansson)

qrig_executable(qrig-hybrid-server hybrid/server/guard.c hybrid/server/main.c hybrid/server/session.c)
target_include_directories(qrig-hybrid-server PRIVATE hybrid)
target_link_libraries(qrig-hybrid-server PRIVATE port library_headers)
