/* Compiles wolfSSL's Poly1305 without WOLFSSL_SMALL_STACK, under which every call allocates 40
 * bytes that would otherwise be registers. */
#include <wolfssl/wolfcrypt/settings.h>

#undef WOLFSSL_SMALL_STACK
#include <wolfcrypt/src/poly1305.c>
