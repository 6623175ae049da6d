# The entropy client and its trials.
include(protocol/libraries.cmake)
target_include_directories(qrig_firmware PUBLIC include)
target_include_directories(qrig_library_headers INTERFACE glue/include)
target_include_directories(qrig_firmware PRIVATE ../runtime/crypto)

if(QRIG_KEX)
  target_compile_definitions(qrig_library_headers INTERFACE QR_ONE_CONFIGURATION)
endif()
foreach(part KEX SIG)
  if(QRIG_${part})
    string(MAKE_C_IDENTIFIER "QR_${part}_${QRIG_${part}}" macro)
    string(TOUPPER "${macro}" macro)
    target_compile_definitions(qrig_library_headers INTERFACE ${macro})
  endif()
endforeach()

string(REPLACE "," ";" extras "${QRIG_EXTRAS}")
file(READ ../config/algorithm_settings.h algorithm_settings)
foreach(extra ${extras})
  string(MAKE_C_IDENTIFIER "QR_WITH_${extra}" macro)
  string(TOUPPER "${macro}" macro)
  if(NOT extra MATCHES "^(aes|known|mutual|psk)$" AND NOT algorithm_settings MATCHES "\\(${macro}\\)")
    message(FATAL_ERROR "The entropy client has no extra named \"${extra}\".")
  endif()
  target_compile_definitions(qrig_library_headers INTERFACE ${macro})
endforeach()

if(QRIG_KEX STREQUAL "none")
  # Plain CoAP needs next to nothing of wolfSSL.
  qrig_wolfssl(SETTINGS wolfssl_settings.h)
  qrig_libcoap(block notls)
  set(tls SOURCES no_tls.c)
else()
  set(arithmetic "")
  if(QRIG_PROFILE STREQUAL "fast")
    set(arithmetic TUNED)
  endif()
  qrig_dtls(SETTINGS wolfssl_settings.h ${arithmetic})
  qrig_third_party(glue/wolfssl_internal.c glue/wolfssl_ssl.c)
  set(tls RUNTIME common/algorithms.c SOURCES chain.c names.c protocol/der.c tls.c)
  if(QRIG_PROFILE STREQUAL "paper")
    qrig_libcoap(block wolfssl)
  else()
    qrig_libcoap()
    list(APPEND tls glue/coap_dtls.c glue/coap_left_out.c pin.c ticket.c)
    qrig_third_party_options(-Dcoap_show_pdu=coap_show_pdu_unused "${LIBCOAP_DIR}/src/coap_debug.c")
    qrig_third_party_options("-include;${CMAKE_CURRENT_SOURCE_DIR}/glue/without_aes.h"
      "${WOLFSSL_DIR}/src/dtls13.c")
    qrig_third_party_options(-Dwc_MlKemKey_MakeKey=qr_next_key_take "${WOLFSSL_DIR}/src/tls.c")
  endif()
  if("known" IN_LIST extras)
    list(APPEND tls known.c)
  endif()
  if("falcon" IN_LIST extras)
    qrig_wolfssl(CRYPTO falcon)
  endif()
  if("slh-dsa" IN_LIST extras)
    qrig_wolfssl(CRYPTO wc_slhdsa)
  endif()
  if("psk" IN_LIST extras)
    list(APPEND tls psk.c)
  endif()
  if("mutual" IN_LIST extras OR "psk" IN_LIST extras)
    list(APPEND tls trials/credentials.c)
    qrig_seal_secrets()
  endif()
endif()

qrig_application(NEEDS network instruments ${tls}
  client.c
  errors.c
  fetch.c
  next_key.c
  reply_check.c
  retry.c
  waiting.c
  glue/coap_platform.c
  glue/sockets.c
  glue/wolfssl_platform.c
  protocol/number_reply.c
  trials/commands.c
  trials/handshake.c
  trials/open_session.c
  trials/pool.c
  trials/session.c
  trials/spans.c)

if(QRIG_SDK)
  add_subdirectory(linux)
endif()
