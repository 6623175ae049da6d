# Builds one family of liboqs, such as ml-kem, by liboqs's own CMake files. It makes the target
# qrig_liboqs, and sets LIBOQS_BUILD for the caller to the folder that has include/ and lib/.
function(qrig_liboqs family)
  include(ExternalProject)
  string(REPLACE "-" "_" family "${family}")
  set(algorithms "")
  foreach(kind kem sig)
    file(STRINGS "${LIBOQS_DIR}/src/${kind}/${kind}.h" lines REGEX "define OQS_..._alg_${family}_")
    list(TRANSFORM lines REPLACE ".*OQS_(...)_alg_([A-Za-z0-9_]+) .*" "\\1_\\2")
    list(APPEND algorithms ${lines})
  endforeach()
  if(NOT algorithms)
    message(FATAL_ERROR "liboqs has no family ${family}.")
  endif()
  list(JOIN algorithms "," algorithms)

  set(build "${CMAKE_BINARY_DIR}/liboqs")
  set(cross "")
  if(CMAKE_CROSSCOMPILING)
    set(cross "-DCMAKE_SYSTEM_NAME=Linux" "-DCMAKE_SYSTEM_PROCESSOR=${CMAKE_SYSTEM_PROCESSOR}")
  endif()
  list(JOIN CMAKE_C_COMPILER_LAUNCHER "," launcher)
  # OQS_DIST_BUILD holds every optimised version and picks one at run time, so the image can be
  # copied. Without OpenSSL, the figures do not depend on which version a board has installed.
  ExternalProject_Add(qrig_liboqs SOURCE_DIR "${LIBOQS_DIR}" BINARY_DIR "${build}"
    LIST_SEPARATOR ","
    CMAKE_ARGS -DCMAKE_BUILD_TYPE=Release "-DCMAKE_C_COMPILER=${CMAKE_C_COMPILER}" ${cross}
      "-DOQS_MINIMAL_BUILD=${algorithms}" -DOQS_BUILD_ONLY_LIB=ON -DOQS_DIST_BUILD=ON
      "-DCMAKE_C_COMPILER_LAUNCHER=${launcher}"
      -DOQS_USE_OPENSSL=OFF -DOQS_PERMIT_UNSUPPORTED_ARCHITECTURE=ON
      "-DCMAKE_C_FLAGS=\"-ffile-prefix-map=${LIBOQS_DIR}=liboqs\""
    BUILD_COMMAND "${CMAKE_COMMAND}" --build . --target oqs
    INSTALL_COMMAND ""
    BUILD_BYPRODUCTS "${build}/lib/liboqs.a")
  set(LIBOQS_BUILD "${build}" PARENT_SCOPE)
endfunction()
