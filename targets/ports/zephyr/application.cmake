# What each application here does in place of find_package(Zephyr). `qrig_settings` names the
# .conf files of this folder that it uses.
get_filename_component(qrig_module "${CMAKE_CURRENT_LIST_DIR}/../.." ABSOLUTE)
# If the workspace holds a qrig module too, this one replaces it.
list(APPEND EXTRA_ZEPHYR_MODULES "${qrig_module}")
if(BOARD MATCHES "^qemu_riscv32")
  list(APPEND qrig_settings qemu/qemu.conf)
endif()
list(TRANSFORM qrig_settings PREPEND "${CMAKE_CURRENT_LIST_DIR}/")
# They come first, so that a file given on the command line can override them.
list(PREPEND EXTRA_CONF_FILE ${qrig_settings})
find_package(Zephyr REQUIRED HINTS $ENV{ZEPHYR_BASE})

# Zephyr only warns of an option that it could not turn on.
if(NOT CONFIG_QRIG)
  message(FATAL_ERROR "CONFIG_QRIG is off: see Kconfig's warnings above. It needs a toolchain with "
                      "picolibc, and an overlay that adds the entropy pool.")
endif()
