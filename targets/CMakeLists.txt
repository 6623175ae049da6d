# Builds one image: the server, or the agent for one port and profile. `qrig build` drives it.
cmake_minimum_required(VERSION 3.20)
if(ZEPHYR_CURRENT_MODULE_DIR)
  # This folder is also a Zephyr module. There Zephyr owns the project and links the image.
  include(ports/zephyr/module.cmake)
  return()
endif()
project(qrig C)

set(QRIG_TARGET "" CACHE STRING "server, or a folder of ports/")
set(QRIG_PROFILE "" CACHE STRING "paper or fast; not for the server")
set(QRIG_KEX "" CACHE STRING "The only key exchange to hold, or none for plain CoAP. Empty for all")
set(QRIG_SIG "" CACHE STRING "The only signature to hold. It goes with a QRIG_KEX other than none")
set(QRIG_SIMULATED OFF CACHE BOOL "Marks an image whose board is an imitation")
set(QRIG_BUILD_ID "unnamed" CACHE STRING "What the image calls itself")
set(QRIG_SANITIZE OFF CACHE BOOL "Build with AddressSanitizer and UndefinedBehaviorSanitizer")
set(WOLFSSL_DIR "" CACHE PATH "wolfSSL's source")
set(LIBCOAP_DIR "" CACHE PATH "libcoap's source, with patches/ applied")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)

include(cmake/options.cmake)
target_link_options(platform INTERFACE -Wl,--gc-sections)
if(QRIG_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_compile_options(platform INTERFACE ${sanitizers})
  # GCC 12's AddressSanitizer crashes at random on kernels that scatter a PIE widely.
  target_link_options(platform INTERFACE ${sanitizers} -no-pie)
endif()

function(qrig_executable name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE platform strict)
endfunction()

include(cmake/libraries.cmake)
if(QRIG_TARGET STREQUAL "server")
  include(server/server.cmake)
else()
  include(core/core.cmake)
  include(ports/${QRIG_TARGET}/port.cmake)
endif()
