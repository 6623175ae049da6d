target_compile_options(platform INTERFACE $<IF:$<STREQUAL:${QRIG_PROFILE},paper>,-Os,-O2>)

add_library(port OBJECT ports/host/port.c)
target_compile_definitions(port PRIVATE _GNU_SOURCE)
target_link_libraries(port PUBLIC core PRIVATE strict)
# Binding a symbol on first use would land in the first sample's time and stack.
target_link_options(port INTERFACE -pthread -Wl,-z,now)

qrig_executable(qrig-agent ports/host/main.c)
target_link_libraries(qrig-agent PRIVATE port)
if(QRIG_APPLICATION MATCHES "^primitives")
  target_sources(port PRIVATE ports/host/instruments.c)
  # Some of liboqs's algorithms keep megabytes there.
  target_compile_definitions(qrig-agent PRIVATE "QR_STACK_BYTES=(16<<20)")
elseif(QRIG_APPLICATION STREQUAL "token")
  target_sources(port PRIVATE ports/host/storage.c)
endif()
