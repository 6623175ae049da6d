# The QKD session and its controls: the agent is the client, and the server is built beside it.
qrig_wolfssl(SETTINGS wolfssl_settings.h
  TLS internal keys ssl tls tls13 wolfio
  CRYPTO
    asn coding curve25519 ecc ed25519 error fe_operations ge_operations hash hmac kdf logging random
    rsa sha sha256 sha3 sha512 sp_c32 sp_c64 sp_int wc_encrypt wc_mldsa wc_mlkem wc_mlkem_poly
    wc_port wolfmath)
target_compile_definitions(qrig_library_headers INTERFACE _DEFAULT_SOURCE)

qrig_application(NEEDS linux
  RUNTIME common/algorithms.c
  SOURCES client.c combine.c commands.c errors.c kme.c messages.c stream.c suite.c)
target_link_libraries(qrig_firmware PUBLIC curl jansson)

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  include(CheckIncludeFiles)
  check_include_files("curl/curl.h;jansson.h" has_curl_and_jansson)
  if(NOT has_curl_and_jansson)
    message(FATAL_ERROR "Install the packages libcurl4-openssl-dev and libjansson-dev.")
  endif()
endif()

qrig_executable(qrig-hybrid-server server/guard.c server/main.c server/session.c)
target_link_libraries(qrig-hybrid-server PRIVATE qrig_port qrig_library_headers)
