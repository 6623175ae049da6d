# Compiler options. The files that make the firmware's library put ${prefix} before their targets'
# names, for builds that share a namespace with an operating system.

if(QRIG_PROFILE_DIR)
  set(CMAKE_C_COMPILER_LAUNCHER sh "${QRIG_PROFILE_DIR}/compile.sh")
else()
  set(QRIG_PROFILE_NAME "${QRIG_PROFILE}")
endif()

# For everything in the image. Paths are mapped away so that a rebuild is identical.
add_library(${prefix}platform INTERFACE)
target_compile_options(${prefix}platform INTERFACE
  -g1 -ffunction-sections -fdata-sections
  "-ffile-prefix-map=${CMAKE_CURRENT_SOURCE_DIR}=targets" "-ffile-prefix-map=${CMAKE_BINARY_DIR}=.")
foreach(library wolfssl libcoap pqclean)
  string(TOUPPER "${library}_DIR" folder)
  if(${folder})
    target_compile_options(${prefix}platform INTERFACE "-ffile-prefix-map=${${folder}}=${library}")
  endif()
endforeach()

# For our own code.
add_library(${prefix}strict INTERFACE)
target_compile_options(${prefix}strict INTERFACE
  -Wall -Wextra -Werror -Wshadow -Wstrict-prototypes -Wvla)
target_compile_definitions(${prefix}strict INTERFACE QR_BUILD_ID="${QRIG_BUILD_ID}")
