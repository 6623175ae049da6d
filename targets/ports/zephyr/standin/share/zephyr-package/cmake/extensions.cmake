# The CMake functions of Zephyr's that qrig calls.
function(zephyr_append_cmake_library library)
  set_property(GLOBAL APPEND PROPERTY ZEPHYR_LIBS ${library})
endfunction()

macro(zephyr_library_named name)
  set(ZEPHYR_CURRENT_LIBRARY ${name})
  add_library(${name} STATIC)
  zephyr_append_cmake_library(${name})
  target_link_libraries(${name} PUBLIC zephyr_interface)
  target_compile_options(${name} PRIVATE -Wall -Wextra -Werror -Wshadow -Wstrict-prototypes -Wvla)
endmacro()

function(zephyr_library_sources)
  target_sources(${ZEPHYR_CURRENT_LIBRARY} PRIVATE ${ARGN})
endfunction()

function(zephyr_library_sources_ifdef setting)
  if(${setting})
    zephyr_library_sources(${ARGN})
  endif()
endfunction()

# The linker takes a file that is no object as an addition to its script.
function(zephyr_linker_sources location file)
  execute_process(
    COMMAND "${CMAKE_C_COMPILER}" -E -P -x c -imacros "${standin_out}/autoconf.h"
      -D_end=standin_free_ram "-D_heap_sentry=ABSOLUTE(standin_free_ram) + ${free_ram}"
      "${CMAKE_CURRENT_SOURCE_DIR}/${file}" -o "${standin_out}/snippets.ld"
    COMMAND_ERROR_IS_FATAL ANY)
endfunction()

function(zephyr_include_directories)
  target_include_directories(zephyr_interface INTERFACE ${ARGN})
endfunction()

function(generate_inc_file_for_target target source_file generated_file)
  file(READ "${source_file}" bytes HEX)
  string(REGEX REPLACE ".." "0x\\0," bytes "${bytes}")
  file(CONFIGURE OUTPUT "${generated_file}" CONTENT "${bytes}\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${source_file}")
endfunction()
