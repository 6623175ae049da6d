# What every firmware image has: the agent, its meters, the heap and the pool.
add_library(qrig_runtime OBJECT
  calendar.c
  entropy.c
  hash.c
  heap.c
  pool.c
  status.c
  glue/wolfssl_memory.c
  agent/agent.c
  agent/board.c
  agent/label.c
  agent/line.c
  agent/meter.c
  agent/stack.c)

# The runtime, the libraries and the application's own files, which know no operating system. The
# port links it. What an application sets on this target applies only to its own files.
add_library(qrig_firmware STATIC $<TARGET_OBJECTS:qrig_libraries> $<TARGET_OBJECTS:qrig_runtime>)

foreach(target qrig_runtime qrig_firmware)
  target_include_directories(${target} PUBLIC include)
  target_link_libraries(${target} PUBLIC qrig_platform PRIVATE qrig_library_headers qrig_strict)
endforeach()

# To C, stock is fast. They differ only in which files are compiled.
string(TOUPPER "${QRIG_PROFILE}" profile)
string(REPLACE STOCK FAST profile "${profile}")
target_compile_definitions(qrig_library_headers INTERFACE
  QR_PROFILE_${profile} _POSIX_C_SOURCE=200809L)
target_include_directories(qrig_library_headers INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}")
# Keeps wolfSSL from reaching for the system on the host, which it cannot do on other boards.
target_compile_options(qrig_libraries PRIVATE -U__unix__)
target_sources(qrig_libraries PRIVATE glue/aes.c)
qrig_wolfssl(CRYPTO memory)

# Only this file is told what the image is, so that images can share their other objects.
set(label "build=${QRIG_BUILD_ID} profile=${QRIG_PROFILE_NAME}")
foreach(part kex sig extras application)
  string(TOUPPER "QRIG_${part}" option)
  if(${option})
    string(APPEND label " ${part}=${${option}}")
  endif()
endforeach()
if(QRIG_SIMULATED)
  string(APPEND label " simulated=1")
elseif(QRIG_EMULATED)
  string(APPEND label " emulated=1")
endif()
set_source_files_properties(agent/label.c
  PROPERTIES COMPILE_DEFINITIONS "QR_LABEL_FIELDS=\"${label}\"")

# A port that has no allocator of its own links this.
add_library(qrig_arena INTERFACE)
target_sources(qrig_arena INTERFACE arena/arena.c)
target_include_directories(qrig_arena INTERFACE arena)

# Declares the application. Its CMakeLists.txt calls this once.
#   SOURCES file...      Its own files, which are compiled with every warning as an error.
#   RUNTIME file...      Optional files of this folder, such as common/algorithms.c.
#   NEEDS feature...     Of the port: network, storage, instruments or linux.
#   STACK_BYTES n        On a board with no operating system, if the port's usual stack is too small.
#   LINUX_STACK_BYTES n  The same for Linux.
#   TAKES_SECRETS        Its commands carry secrets, so a port whose console may be remote seals them.
function(qrig_application)
  cmake_parse_arguments(PARSE_ARGV 0 arg
    TAKES_SECRETS "STACK_BYTES;LINUX_STACK_BYTES" "SOURCES;RUNTIME;NEEDS")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "qrig_application does not know ${arg_UNPARSED_ARGUMENTS}.")
  endif()
  if("instruments" IN_LIST arg_NEEDS)
    list(APPEND arg_RUNTIME agent/burst.c agent/marker.c)
  endif()
  list(TRANSFORM arg_RUNTIME PREPEND "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/")
  target_sources(qrig_runtime PRIVATE ${arg_RUNTIME})
  target_sources(qrig_firmware PRIVATE ${arg_SOURCES})
  target_include_directories(qrig_firmware PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
  foreach(property NEEDS STACK_BYTES LINUX_STACK_BYTES TAKES_SECRETS)
    set_property(TARGET qrig_firmware PROPERTY QRIG_${property} "${arg_${property}}")
  endforeach()
endfunction()

# A port lists its features, as in `qrig_port_offers(target network storage=storage.c)`. The file of
# each one that the application needs is added to the target. A need that is not met is an error.
function(qrig_port_offers target)
  get_property(needs TARGET qrig_firmware PROPERTY QRIG_NEEDS)
  foreach(need ${needs})
    if(NOT ";${ARGN};" MATCHES ";${need}(=([^;]+))?;")
      cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME port)
      message(FATAL_ERROR "The application needs ${need}, which the port ${port} does not offer.")
    elseif(CMAKE_MATCH_2)
      target_sources(${target} PRIVATE "${CMAKE_MATCH_2}")
    endif()
  endforeach()
endfunction()

# For a port or an application to call. It gives the agent the command `seal`.
function(qrig_seal_secrets)
  target_sources(qrig_runtime PRIVATE "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/agent/seal.c")
  target_sources(qrig_libraries PRIVATE "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/glue/small_x25519.c")
  target_compile_definitions(qrig_runtime PRIVATE QR_SEALS)
  target_compile_definitions(qrig_firmware PRIVATE QR_SEALS)
endfunction()
