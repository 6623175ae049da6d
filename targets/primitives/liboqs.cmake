# One family of liboqs, built by its own CMake files, and its speed tools for comparison.
include(ExternalProject)
string(REGEX REPLACE "^primitives-liboqs-" "" family "${QRIG_APPLICATION}")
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

set(oqs "${CMAKE_BINARY_DIR}/liboqs")
if(CMAKE_CROSSCOMPILING)
  set(cross "-DCMAKE_SYSTEM_NAME=Linux" "-DCMAKE_SYSTEM_PROCESSOR=${CMAKE_SYSTEM_PROCESSOR}")
endif()
list(JOIN CMAKE_C_COMPILER_LAUNCHER "," launcher)
# OQS_DIST_BUILD holds every optimised version and picks one at run time, so the image can be
# copied. Without OpenSSL, the figures do not depend on which version a board has installed.
ExternalProject_Add(liboqs SOURCE_DIR "${LIBOQS_DIR}" BINARY_DIR "${oqs}" LIST_SEPARATOR ","
  CMAKE_ARGS -DCMAKE_BUILD_TYPE=Release "-DCMAKE_C_COMPILER=${CMAKE_C_COMPILER}" ${cross}
    "-DOQS_MINIMAL_BUILD=${algorithms}" -DOQS_BUILD_ONLY_LIB=ON -DOQS_DIST_BUILD=ON
    "-DCMAKE_C_COMPILER_LAUNCHER=${launcher}"
    -DOQS_USE_OPENSSL=OFF -DOQS_PERMIT_UNSUPPORTED_ARCHITECTURE=ON
    "-DCMAKE_C_FLAGS=\"-ffile-prefix-map=${LIBOQS_DIR}=liboqs\""
  BUILD_COMMAND "${CMAKE_COMMAND}" --build . --target oqs
  INSTALL_COMMAND "${CMAKE_OBJCOPY}" lib/liboqs.a lib/counted.a
    --redefine-sym malloc=qr_oqs_malloc --redefine-sym calloc=qr_oqs_calloc
    --redefine-sym aligned_alloc=qr_oqs_aligned_alloc --redefine-sym free=qr_oqs_free
  BUILD_BYPRODUCTS "${oqs}/lib/liboqs.a" "${oqs}/lib/counted.a")

add_dependencies(core liboqs)
target_sources(core PRIVATE primitives/liboqs_heap.c)
# The linker meets our library before liboqs, and would not yet know that it needs this.
target_link_options(core INTERFACE -Wl,--undefined=qr_oqs_malloc)
target_include_directories(core SYSTEM PRIVATE "${oqs}/include")
target_link_libraries(core PUBLIC "${oqs}/lib/counted.a")

foreach(kind kem sig)
  add_executable(qrig-speed-${kind} "${LIBOQS_DIR}/tests/speed_${kind}.c")
  add_dependencies(qrig-speed-${kind} liboqs)
  target_compile_options(qrig-speed-${kind} PRIVATE -O2 -w)
  set_target_properties(qrig-speed-${kind} PROPERTIES C_EXTENSIONS ON)
  target_compile_definitions(qrig-speed-${kind} PRIVATE OQS_COMPILE_OPTIONS="")
  target_include_directories(qrig-speed-${kind} PRIVATE "${oqs}/include")
  target_link_libraries(qrig-speed-${kind} PRIVATE "${oqs}/lib/liboqs.a" m pthread)
endforeach()

# For the harness, which verifies the token's Falcon signatures with it.
if(family STREQUAL "falcon")
  file(CONFIGURE OUTPUT empty.c CONTENT "")
  add_library(qrig-liboqs MODULE "${CMAKE_BINARY_DIR}/empty.c")
  add_dependencies(qrig-liboqs liboqs)
  set_target_properties(qrig-liboqs PROPERTIES PREFIX "")
  target_link_libraries(qrig-liboqs PRIVATE "${oqs}/lib/liboqs.a" m pthread)
  target_link_options(qrig-liboqs PRIVATE -Wl,--undefined=OQS_SIG_falcon_1024_verify,-z,noexecstack)
endif()
