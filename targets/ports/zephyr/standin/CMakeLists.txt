# The imitation kernel, the module and the application, linked into a Linux program.
add_library(zephyr_interface INTERFACE)
zephyr_include_directories(include "${standin_out}")
target_compile_definitions(zephyr_interface INTERFACE __ZEPHYR__=1 _GNU_SOURCE)
target_compile_options(zephyr_interface INTERFACE
  "SHELL:-imacros \"${standin_out}/autoconf.h\"" -std=c17 -Os -g1 -fno-pie -Wall
  -ffunction-sections -fdata-sections)

zephyr_library_named(kernel)
zephyr_library_sources(
  src/boot.c src/console.c src/fatal.c src/kernel.c src/random.c src/time.c)
set(free_ram 163840)
target_compile_definitions(kernel PRIVATE STANDIN_FREE_RAM=${free_ram})
if(CONFIG_NETWORKING)
  zephyr_library_sources(src/host_udp.c src/sntp.c src/socket.c src/wifi.c)
endif()
if(CONFIG_GPIO)
  zephyr_library_sources(src/gpio.c)
endif()
if(CONFIG_SETTINGS_NVS)
  zephyr_library_sources(src/settings.c)
endif()
zephyr_library_named(app)

set(ZEPHYR_CURRENT_MODULE_DIR "${EXTRA_ZEPHYR_MODULES}")
add_subdirectory("${standin_module_cmake}" "${CMAKE_BINARY_DIR}/modules/qrig")

get_property(zephyr_libraries GLOBAL PROPERTY ZEPHYR_LIBS)
file(CONFIGURE OUTPUT empty.c CONTENT "")
add_executable(zephyr.elf "${standin_out}/empty.c")
target_link_libraries(zephyr.elf -Wl,--whole-archive ${zephyr_libraries} -Wl,--no-whole-archive)
target_link_options(zephyr.elf PRIVATE -Wl,-u,standin_free_ram "${standin_out}/snippets.ld")
# Binding a symbol on first use would land in the first sample's time and stack.
target_link_options(zephyr.elf PRIVATE -no-pie -pthread -Wl,--gc-sections,--wrap=main,-z,now)
add_custom_command(TARGET zephyr.elf POST_BUILD COMMAND "${CMAKE_STRIP}" -o zephyr.bin zephyr.elf)
