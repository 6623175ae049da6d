target_compile_options(qrig_platform INTERFACE $<IF:$<STREQUAL:${QRIG_PROFILE},paper>,-Os,-O2>)

# An application may link this into further programs of its own.
add_library(qrig_port OBJECT port.c)
qrig_port_offers(qrig_port linux network instruments=instruments.c storage=storage.c)
target_compile_definitions(qrig_port PRIVATE _GNU_SOURCE)
target_link_libraries(qrig_port PUBLIC qrig_firmware PRIVATE qrig_strict)
# Binding a symbol on first use would land in the first sample's time and stack.
target_link_options(qrig_port INTERFACE -pthread -Wl,-z,now)

qrig_executable(qrig-agent main.c)
target_link_libraries(qrig-agent PRIVATE qrig_port)
get_property(stack TARGET qrig_firmware PROPERTY QRIG_LINUX_STACK_BYTES)
if(stack)
  target_compile_definitions(qrig-agent PRIVATE QR_STACK_BYTES=${stack})
endif()
