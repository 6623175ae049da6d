# The Zephyr module. Paths are relative to targets/.
if(NOT CONFIG_QRIG)
  return()
endif()

if(CONFIG_QRIG_WIFI AND NOT CONFIG_WIFI_ESP32)
  message(FATAL_ERROR "The Wi-Fi driver has no blobs. Run `west blobs fetch hal_espressif`.")
endif()

set(QRIG_APPLICATION "${CONFIG_QRIG_APPLICATION}")
include(ports/zephyr/find_sources.cmake)
set(QRIG_BUILD_ID "unnamed" CACHE STRING "What the image calls itself")
set(QRIG_KEX "${CONFIG_QRIG_KEX}")
set(QRIG_SIG "${CONFIG_QRIG_SIG}")
set(QRIG_SIMULATED "${CONFIG_QRIG_STANDIN}")
set(QRIG_EMULATED "${CONFIG_QEMU_TARGET}${CONFIG_ARCH_POSIX}")
set(QRIG_SANITIZE OFF)
if(CONFIG_QRIG_PROFILE_PAPER)
  set(QRIG_PROFILE paper)
elseif(CONFIG_QRIG_PROFILE_STOCK)
  set(QRIG_PROFILE stock)
else()
  set(QRIG_PROFILE fast)
endif()
if(NOT "${QRIG_KEX}+${QRIG_SIG}" MATCHES "^(\\+|none\\+|.+\\+.+)$"
   OR (QRIG_KEX STREQUAL "none" AND QRIG_SIG))
  message(FATAL_ERROR "Set CONFIG_QRIG_KEX and CONFIG_QRIG_SIG together, or neither. "
                      "The key exchange \"none\" takes no signature.")
endif()

# Espressif's Wi-Fi blobs are linked by bare names. A target called core would replace one.
set(prefix qrig_)
include(cmake/options.cmake)
include(cmake/firmware.cmake)

# The core takes Zephyr's compiler options but neither its macros nor its headers: libcoap reacts
# to __ZEPHYR__, wolfSSL to ESP_PLATFORM, and the socket glue has POSIX headers of its own.
target_compile_options(qrig_platform INTERFACE
  $<TARGET_PROPERTY:zephyr_interface,INTERFACE_COMPILE_OPTIONS> -std=c11 -Os)
# twister makes warnings errors, and a compiler that we have not tried may have new ones.
target_compile_options(qrig_libraries PRIVATE -w)
if(NOT QRIG_SIMULATED)
  target_compile_options(qrig_strict INTERFACE -Wno-error)
endif()
if(CONFIG_QRIG_AGENT)
  target_compile_definitions(qrig_library_headers INTERFACE QR_FULL_SIZE_25519)
endif()
# These options must not reach the sources that Zephyr compiles as it links.
set_property(TARGET qrig_core PROPERTY INTERFACE_LINK_LIBRARIES "")
zephyr_append_cmake_library(qrig_core)

zephyr_include_directories(core/include ports/zephyr/include)
zephyr_library_named(qrig_port)
zephyr_library_include_directories(core ports/rv32)
zephyr_library_sources(
  ports/rv32/arena.c
  ports/zephyr/src/clock.c
  ports/zephyr/src/entropy_driver.c
  ports/zephyr/src/heap.c
  ports/zephyr/src/locks.c)
zephyr_linker_sources(SECTIONS ports/zephyr/src/heap.ld)
if(CONFIG_SOC_FAMILY_ESPRESSIF_ESP32)
  zephyr_library_sources(ports/zephyr/src/noise_espressif.c)
else()
  zephyr_library_sources(ports/zephyr/src/noise.c)
endif()
if(CONFIG_QRIG_TOKEN)
  zephyr_library_sources(ports/zephyr/src/storage.c)
elseif(QRIG_APPLICATION)
  zephyr_library_sources(ports/zephyr/src/marker.c)
else()
  zephyr_library_sources(ports/zephyr/src/udp.c)
endif()
zephyr_library_sources_ifdef(CONFIG_QRIG_WIFI ports/zephyr/src/wifi.c)
zephyr_library_sources_ifdef(CONFIG_QRIG_WIRED ports/zephyr/src/wired.c)
zephyr_library_sources_ifdef(CONFIG_QRIG_AGENT ports/zephyr/src/console.c ports/zephyr/src/stack.c)
zephyr_library_sources_ifdef(CONFIG_QRIG_QEMU ports/zephyr/qemu/instructions.c)
if(CONFIG_QRIG_QEMU AND CONFIG_ETH_VIRTIO_NET)
  zephyr_library_sources(ports/zephyr/qemu/virtio_send.c)
  zephyr_link_libraries(-Wl,--wrap=virtq_add_buffer_chain)
endif()
# Zephyr 4.3 shifts a 32-bit address by 32 there, and twister makes the warning an error.
if(CONFIG_QRIG_QEMU AND TARGET drivers__virtio)
  target_compile_options(drivers__virtio PRIVATE -Wno-shift-count-overflow)
endif()
