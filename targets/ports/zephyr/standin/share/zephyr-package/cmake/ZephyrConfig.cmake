# What find_package(Zephyr) does: configures, then defines the target `app` and the image.
get_filename_component(ZEPHYR_BASE "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set(standin_out "${CMAKE_BINARY_DIR}/zephyr")

# As in Zephyr, -DCONFIG_X=value is a line of a .conf file, so a string needs its quotes.
get_cmake_property(standin_settings CACHE_VARIABLES)
list(FILTER standin_settings INCLUDE REGEX "^CONFIG_")
file(WRITE "${standin_out}/command_line.conf" "")
foreach(name ${standin_settings})
  file(APPEND "${standin_out}/command_line.conf" "${name}=$CACHE{${name}}\n")
  set(${name} "")
endforeach()

execute_process(
  COMMAND "${WEST_PYTHON}" "${ZEPHYR_BASE}/scripts/configure.py" --board "${BOARD}"
    --application "${CMAKE_SOURCE_DIR}" --module "${EXTRA_ZEPHYR_MODULES}" --out "${standin_out}"
    --overlays app.overlay ${EXTRA_DTC_OVERLAY_FILE}
    --fragments prj.conf ${EXTRA_CONF_FILE} "${standin_out}/command_line.conf"
  WORKING_DIRECTORY "${CMAKE_SOURCE_DIR}" COMMAND_ERROR_IS_FATAL ANY)
include("${standin_out}/config.cmake")

project(Zephyr-Kernel C)
include("${CMAKE_CURRENT_LIST_DIR}/extensions.cmake")
add_subdirectory("${ZEPHYR_BASE}" "${standin_out}")
