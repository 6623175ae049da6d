/* Compiles wolfSSL's internal.c. In an image with X25519 and no P-256, its TLS 1.2 ECDHE-PSK code
 * still falls back on ECC. We never offer that suite, so the fallback becomes an error. */
#include <wolfssl/wolfcrypt/libwolfssl_sources.h>

/* chain.c takes its name, and calls it. */
#define ProcessPeerCerts ProcessPeerCertsInWolfssl

#ifndef HAVE_ECC
#include <wolfssl/internal.h>

#define EccSharedSecret(...) NOT_COMPILED_IN
#define peerEccKey peerX25519Key
#endif

#include <src/internal.c>
