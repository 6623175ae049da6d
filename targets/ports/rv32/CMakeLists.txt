# picolibc's release build has the word-at-a-time memcpy. It comes for rv32im but not rv32imc.
set(picolibc --specs=picolibc.specs --picolibc-buildtype=release -mabi=ilp32 -mcmodel=medany)
# -Os in both profiles: -O2 runs more instructions here, for classical and post-quantum alike.
target_compile_options(qrig_platform INTERFACE ${picolibc} -march=rv32imc_zicsr -Os)
if(QRIG_PROFILE STREQUAL "paper")
  target_compile_definitions(qrig_platform INTERFACE QR_UNHARDENED_AES)
endif()

qrig_executable(qrig-agent bridge.c port.c)
qrig_port_offers(qrig-agent network instruments=instruments.c storage=storage.c)
target_link_libraries(qrig-agent PRIVATE qrig_firmware qrig_arena)
get_property(stack TARGET qrig_firmware PROPERTY QRIG_STACK_BYTES)
if(NOT stack)
  set(stack 32768)
endif()
target_link_options(qrig-agent PRIVATE
  ${picolibc} -march=rv32im --crt0=semihost --oslib=semihost -DPICOLIBC_INTEGER_PRINTF_SCANF
  # QEMU's virt machine starts at the bottom of its memory.
  -Wl,--defsym=__flash=0x80000000,--defsym=__flash_size=0x200000
  -Wl,--defsym=__ram=0x80200000,--defsym=__ram_size=0x1100000,--defsym=__stack_size=${stack}
  -Tpicolibc.ld)
