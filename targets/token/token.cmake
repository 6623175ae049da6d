# The authentication token.
include(cmake/libraries.cmake)
target_compile_definitions(${prefix}library_headers INTERFACE QR_TOKEN)
set(wolfssl_crypto
  asn ecc falcon hash hmac memory pwdbased random sha256 sha3 sha512 sp_c32 sp_c64 sp_int wc_mldsa
  wc_port wolfmath)
qrig_libraries()

include(core/base.cmake)
set(own card commands keys p384 store transport vault)
list(TRANSFORM own REPLACE ".+" "token/\\0.c")
qrig_core(${own} primitives/wolfssl/falcon.c primitives/wolfssl/ml_dsa.c)
target_include_directories(${prefix}core PRIVATE primitives)
