# What each application here does in place of find_package(Zephyr).
get_filename_component(qrig_module "${CMAKE_CURRENT_LIST_DIR}/../.." ABSOLUTE)
# If the workspace holds a qrig module too, this one replaces it.
list(APPEND EXTRA_ZEPHYR_MODULES "${qrig_module}")
# First, so that a file given on the command line can override it.
if(NOT qrig_needs_no_network)
  list(PREPEND EXTRA_CONF_FILE "${CMAKE_CURRENT_LIST_DIR}/qrig.conf")
endif()
find_package(Zephyr REQUIRED HINTS $ENV{ZEPHYR_BASE})

# Zephyr only warns of an option that it could not turn on.
if(NOT CONFIG_QRIG)
  message(FATAL_ERROR "CONFIG_QRIG is off: see Kconfig's warnings above. The usual cause is that "
                      "the Wi-Fi driver has no blobs. Run `west blobs fetch hal_espressif`.")
endif()
