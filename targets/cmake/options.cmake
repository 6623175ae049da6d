# Compiler options.

# For everything in the image. Paths are mapped away so that a rebuild is identical.
add_library(qrig_platform INTERFACE)
target_compile_options(qrig_platform INTERFACE
  -g1 -ffunction-sections -fdata-sections
  "-ffile-prefix-map=${CMAKE_CURRENT_SOURCE_DIR}=targets" "-ffile-prefix-map=${CMAKE_BINARY_DIR}=.")
target_link_options(qrig_platform INTERFACE -Wl,--gc-sections)
if(QRIG_SANITIZE)
  target_compile_options(qrig_platform INTERFACE
    -fsanitize=address,undefined -fno-sanitize-recover=all)
  # GCC 12's AddressSanitizer crashes at random on kernels that scatter a PIE widely.
  target_link_options(qrig_platform INTERFACE -fsanitize=address,undefined -no-pie)
endif()

# For our own code.
add_library(qrig_strict INTERFACE)
target_compile_options(qrig_strict INTERFACE
  -Wall -Wextra -Werror -Wshadow -Wstrict-prototypes -Wvla)

# Has the image call a folder by this name, so that it does not depend on where the folder is.
function(qrig_hide_path folder name)
  cmake_path(GET CMAKE_CURRENT_FUNCTION_LIST_DIR PARENT_PATH targets)
  cmake_path(IS_PREFIX targets "${folder}" NORMALIZE is_mapped_already)
  if(NOT is_mapped_already)
    target_compile_options(qrig_platform INTERFACE "-ffile-prefix-map=${folder}=${name}")
  endif()
endfunction()

function(qrig_executable name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE qrig_platform qrig_strict)
endfunction()
