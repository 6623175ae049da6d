# The authentication token.
qrig_wolfssl(SETTINGS wolfssl_settings.h
  CRYPTO
    asn ecc falcon hash hmac pwdbased random sha256 sha3 sha512 sp_c32 sp_c64 sp_int wc_mldsa wc_port
    wolfmath)

qrig_application(NEEDS storage TAKES_SECRETS
  RUNTIME schemes/falcon.c schemes/ml_dsa.c
  SOURCES card.c commands.c keys.c p384.c store.c transport.c vault.c)
