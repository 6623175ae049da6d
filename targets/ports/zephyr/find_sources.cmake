# Sets WOLFSSL_DIR and LIBCOAP_DIR, unless they were given, to qrig's pinned and patched sources.
if(WOLFSSL_DIR AND LIBCOAP_DIR)
  return()
endif()

find_program(QRIG_PROGRAM qrig)
if(NOT QRIG_PROGRAM)
  message(FATAL_ERROR "The qrig module gets wolfSSL and libcoap from the command `qrig sources`, "
                      "and qrig is not on the PATH. Install qeaas-rig, or pass -DWOLFSSL_DIR and "
                      "-DLIBCOAP_DIR as that command prints them.")
endif()
execute_process(COMMAND "${QRIG_PROGRAM}" sources
  OUTPUT_VARIABLE printed RESULT_VARIABLE status TIMEOUT 1800)
foreach(name WOLFSSL_DIR LIBCOAP_DIR)
  if(NOT status EQUAL 0 OR NOT printed MATCHES "${name}=([^\n]+)")
    message(FATAL_ERROR "`${QRIG_PROGRAM} sources` gave no ${name} (status ${status}).")
  elseif(NOT ${name})
    set(${name} "${CMAKE_MATCH_1}")
  endif()
endforeach()
