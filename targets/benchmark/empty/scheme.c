/* The same for a scheme. It is compiled without the scheme's api.h, whose types do not matter. */
#define PASTED(prefix, name) prefix##name
#define EMPTY(prefix, name)                                                                        \
    int PASTED(prefix, name)(void)                                                                 \
    {                                                                                              \
        return 1;                                                                                  \
    }

EMPTY(QR_PREFIX, crypto_kem_keypair)
EMPTY(QR_PREFIX, crypto_kem_enc)
EMPTY(QR_PREFIX, crypto_kem_dec)
EMPTY(QR_PREFIX, crypto_sign_keypair)
EMPTY(QR_PREFIX, crypto_sign_signature)
EMPTY(QR_PREFIX, crypto_sign_verify)
