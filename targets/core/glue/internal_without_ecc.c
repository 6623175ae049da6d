/* Compiles wolfSSL's internal.c for an image without P-256. With X25519, its TLS 1.2 ECDHE-PSK
 * code still falls back on ECC. We never offer that suite, so the fallback becomes an error. */
#include <wolfssl/wolfcrypt/libwolfssl_sources.h>
#include <wolfssl/internal.h>

#define EccSharedSecret(...) NOT_COMPILED_IN
#define peerEccKey peerX25519Key
#include <src/internal.c>
