# The entropy client, with libcoap and wolfSSL.
include(cmake/tls.cmake)
include(core/base.cmake)
target_include_directories(${prefix}library_headers INTERFACE core/glue/include)

if(QRIG_KEX)
  target_compile_definitions(${prefix}library_headers INTERFACE QR_ONE_CONFIGURATION)
endif()
foreach(part KEX SIG)
  if(QRIG_${part})
    string(MAKE_C_IDENTIFIER "QR_${part}_${QRIG_${part}}" macro)
    string(TOUPPER "${macro}" macro)
    target_compile_definitions(${prefix}library_headers INTERFACE ${macro})
  endif()
endforeach()

if(QRIG_KEX STREQUAL "none")
  set(tls core/no_tls.c)
else()
  set(tls core/algorithms.c core/tls.c)
  if(NOT QRIG_PROFILE STREQUAL "paper")
    list(APPEND tls core/pin.c core/ticket.c)
  endif()
endif()

qrig_core(
  ${tls}
  core/client.c
  core/fetch.c
  core/number_reply.c
  core/reply_check.c
  core/retry.c
  core/waiting.c
  core/glue/coap_platform.c
  core/glue/sockets.c
  core/glue/wolfssl_platform.c
  core/agent/commands.c
  core/agent/meter.c
  core/agent/session.c
  core/agent/trial_handshake.c
  core/agent/trial_open_session.c
  core/agent/trial_pool.c)
