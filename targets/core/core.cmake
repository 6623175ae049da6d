# The core, libcoap and wolfSSL as one static library that knows no operating system.
string(TOUPPER "${QRIG_PROFILE}" profile)
target_compile_definitions(${prefix}library_headers INTERFACE
  QR_PROFILE_${profile} _POSIX_C_SOURCE=200809L)
target_include_directories(${prefix}library_headers INTERFACE core/glue/include)
# Keeps wolfSSL from reaching for the system on the host, which it cannot do on other boards.
target_compile_options(${prefix}libraries PRIVATE -U__unix__)
target_sources(${prefix}libraries PRIVATE core/glue/aes.c)

set(label " profile=${QRIG_PROFILE}")
if(QRIG_KEX)
  target_compile_definitions(${prefix}library_headers INTERFACE QR_ONE_CONFIGURATION)
endif()
foreach(part kex sig)
  string(TOUPPER "QRIG_${part}" option)
  if(${option})
    string(APPEND label " ${part}=${${option}}")
    string(MAKE_C_IDENTIFIER "QR_${part}_${${option}}" macro)
    string(TOUPPER "${macro}" macro)
    target_compile_definitions(${prefix}library_headers INTERFACE ${macro})
  endif()
endforeach()
if(QRIG_SIMULATED)
  string(APPEND label " simulated=1")
endif()
set_source_files_properties(core/agent/label.c
  PROPERTIES COMPILE_DEFINITIONS "QR_LABEL_FIELDS=\"${label}\"")

if(QRIG_KEX STREQUAL "none")
  set(tls core/no_tls.c)
else()
  set(tls core/algorithms.c core/tls.c)
  if(QRIG_PROFILE STREQUAL "fast")
    list(APPEND tls core/pin.c core/ticket.c)
  endif()
endif()

add_library(${prefix}core STATIC
  $<TARGET_OBJECTS:${prefix}libraries>
  ${tls}
  core/calendar.c
  core/client.c
  core/entropy.c
  core/fetch.c
  core/hash.c
  core/heap.c
  core/number_reply.c
  core/pool.c
  core/reply_check.c
  core/retry.c
  core/status.c
  core/waiting.c
  core/glue/coap_platform.c
  core/glue/sockets.c
  core/glue/wolfssl_platform.c
  core/agent/agent.c
  core/agent/board.c
  core/agent/label.c
  core/agent/line.c
  core/agent/meter.c
  core/agent/session.c
  core/agent/trial_handshake.c
  core/agent/trial_open_session.c
  core/agent/trial_pool.c)
target_include_directories(${prefix}core PUBLIC core/include)
target_link_libraries(${prefix}core
  PUBLIC ${prefix}platform PRIVATE ${prefix}library_headers ${prefix}strict)
