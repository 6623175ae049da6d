# Takes a library's name, such as libcoap, and sets LIBCOAP_DIR for the caller. Unless that was
# given, it comes from `qrig sources`, which gets any further arguments.
function(qrig_use_source library)
  string(TOUPPER "${library}_DIR" variable)
  set(folder "${${variable}}")
  if(NOT folder)
    find_program(QRIG_PROGRAM qrig)
    if(NOT QRIG_PROGRAM)
      message(FATAL_ERROR "The qrig module gets its libraries from the command `qrig sources`, "
                          "and qrig is not on the PATH. Install qeaas-rig, or pass -D${variable} "
                          "and the others as that command prints them.")
    endif()
    execute_process(COMMAND "${QRIG_PROGRAM}" sources ${ARGN}
      OUTPUT_VARIABLE printed RESULT_VARIABLE status TIMEOUT 1800)
    if(NOT status EQUAL 0 OR NOT printed MATCHES "${variable}=([^\n]+)")
      message(FATAL_ERROR "`${QRIG_PROGRAM} sources` gave no ${variable} (status ${status}).")
    endif()
    set(folder "${CMAKE_MATCH_1}")
  endif()
  target_compile_options(qrig_platform INTERFACE "-ffile-prefix-map=${folder}=${library}")
  set(${variable} "${folder}" PARENT_SCOPE)
endfunction()
