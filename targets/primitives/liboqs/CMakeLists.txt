# One family of liboqs, and its speed tools for comparison.
qrig_use_source(liboqs)
qrig_liboqs("${family}")

# A copy of the library whose allocations are counted.
set(counted "${CMAKE_CURRENT_BINARY_DIR}/counted.a")
add_custom_command(OUTPUT "${counted}" DEPENDS "${LIBOQS_BUILD}/lib/liboqs.a"
  COMMAND "${CMAKE_OBJCOPY}" "${LIBOQS_BUILD}/lib/liboqs.a" "${counted}"
    --redefine-sym malloc=qr_oqs_malloc --redefine-sym calloc=qr_oqs_calloc
    --redefine-sym aligned_alloc=qr_oqs_aligned_alloc --redefine-sym free=qr_oqs_free)
add_custom_target(qrig_liboqs_counted DEPENDS "${counted}")
add_dependencies(qrig_liboqs_counted qrig_liboqs)

add_dependencies(qrig_firmware qrig_liboqs_counted)
target_sources(qrig_firmware PRIVATE heap.c schemes.c)
# The linker meets our library before liboqs, and would not yet know that it needs this.
target_link_options(qrig_firmware INTERFACE -Wl,--undefined=qr_oqs_malloc)
target_include_directories(qrig_firmware SYSTEM PRIVATE "${LIBOQS_BUILD}/include")
target_link_libraries(qrig_firmware PUBLIC "${counted}")

foreach(kind kem sig)
  add_executable(qrig-speed-${kind} "${LIBOQS_DIR}/tests/speed_${kind}.c")
  add_dependencies(qrig-speed-${kind} qrig_liboqs)
  target_compile_options(qrig-speed-${kind} PRIVATE -O2 -w)
  set_target_properties(qrig-speed-${kind} PROPERTIES C_EXTENSIONS ON)
  target_compile_definitions(qrig-speed-${kind} PRIVATE OQS_COMPILE_OPTIONS="")
  target_include_directories(qrig-speed-${kind} PRIVATE "${LIBOQS_BUILD}/include")
  target_link_libraries(qrig-speed-${kind} PRIVATE "${LIBOQS_BUILD}/lib/liboqs.a" m pthread)
endforeach()
