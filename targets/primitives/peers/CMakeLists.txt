# mlkem-native or mldsa-native, as `implementation` says. Their crate has no Keccak for them.
qrig_use_source(${implementation})
string(TOUPPER "${implementation}_DIR" variable)
string(REGEX REPLACE "^ml(...).*" "\\1" kind "${implementation}")
target_include_directories(qrig_library_headers SYSTEM INTERFACE
  "${${variable}}/aws-lc/crypto/fipsmodule/ml_${kind}")
target_include_directories(qrig_library_headers INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}")
qrig_third_party(ml${kind}_sets.c)

# The labels in the harness's algorithms.py follow this choice. Our file differs from wolfSSL's only
# on 32-bit RISC-V.
if(QRIG_PROFILE STREQUAL "fast")
  qrig_third_party(../../runtime/crypto/sha3.c)
else()
  qrig_third_party("${WOLFSSL_DIR}/wolfcrypt/src/sha3.c")
endif()
