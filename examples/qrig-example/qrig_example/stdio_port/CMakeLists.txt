target_compile_options(qrig_platform INTERFACE -Os)
qrig_executable(qrig-agent port.c)
qrig_port_offers(qrig-agent instruments)
target_compile_definitions(qrig-agent PRIVATE _DEFAULT_SOURCE)
target_link_libraries(qrig-agent PRIVATE qrig_firmware qrig_arena)
# Binding a symbol on first use would land in the first sample's time and stack.
target_link_options(qrig-agent PRIVATE -Wl,-z,now)
