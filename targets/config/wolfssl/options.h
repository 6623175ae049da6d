/* libcoap expects the header that wolfSSL's configure script would have written. */
#ifndef QRIG_WOLFSSL_OPTIONS_H
#define QRIG_WOLFSSL_OPTIONS_H

#include <wolfssl/wolfcrypt/settings.h>
/* It comes first, because the macros below would garble its declarations. */
#include <wolfssl/ssl.h>

/* libcoap compiles its file-loading paths whether or not there are files. */
#define wolfSSL_use_PrivateKey_file(...) WOLFSSL_FAILURE
#define wolfSSL_use_certificate_file(...) WOLFSSL_FAILURE
#define wolfSSL_use_certificate_chain_file(...) WOLFSSL_FAILURE
#define wolfSSL_CTX_load_verify_locations_ex(...) WOLFSSL_FAILURE

/* libcoap asks for these only to size a record's overhead, and they need OPENSSL_ALL. Every suite
 * that we offer has the same 16-byte tag as this one. */
#define wolfSSL_CIPHER_get_cipher_nid(cipher) WC_NID_aes_128_gcm
#define wolfSSL_CIPHER_get_digest_nid(cipher) WC_NID_sha256

#endif
