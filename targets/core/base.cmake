# What every firmware image has: the pool, the heap and the agent. qrig_core makes one static
# library, which knows no operating system, of these and an application's sources.
# To C, stock is fast. They differ only in which files are compiled.
string(TOUPPER "${QRIG_PROFILE}" profile)
string(REPLACE STOCK FAST profile "${profile}")
target_compile_definitions(${prefix}library_headers INTERFACE
  QR_PROFILE_${profile} _POSIX_C_SOURCE=200809L)
# Keeps wolfSSL from reaching for the system on the host, which it cannot do on other boards.
target_compile_options(${prefix}libraries PRIVATE -U__unix__)
target_sources(${prefix}libraries PRIVATE core/glue/aes.c)

# Only an agent with a radio is sent a password, and only a token a code. These are the Zephyr
# port's options.
set(sealing "")
if((CONFIG_QRIG_WIFI OR CONFIG_QRIG_TOKEN) AND CONFIG_QRIG_AGENT)
  set(sealing core/agent/seal.c)
  target_sources(${prefix}libraries PRIVATE core/glue/small_x25519.c)
  target_compile_definitions(${prefix}library_headers INTERFACE QR_SEALS)
endif()

set(label " profile=${QRIG_PROFILE_NAME}")
foreach(part kex sig application)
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
set_source_files_properties(core/agent/label.c
  PROPERTIES COMPILE_DEFINITIONS "QR_LABEL_FIELDS=\"${label}\"")

function(qrig_core)
  add_library(${prefix}core STATIC
    $<TARGET_OBJECTS:${prefix}libraries>
    ${ARGN}
    ${sealing}
    core/calendar.c
    core/entropy.c
    core/hash.c
    core/heap.c
    core/pool.c
    core/status.c
    core/glue/wolfssl_memory.c
    core/agent/agent.c
    core/agent/board.c
    core/agent/label.c
    core/agent/line.c
    core/agent/stack.c)
  target_include_directories(${prefix}core PUBLIC core/include)
  target_link_libraries(${prefix}core
    PUBLIC ${prefix}platform PRIVATE ${prefix}library_headers ${prefix}strict)
endfunction()
