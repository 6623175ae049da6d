/* Compiles wolfSSL's BLAKE2s without WOLFSSL_SMALL_STACK, under which it allocates. The pool must
 * work from any thread, before the heap does, and when the heap is full. */
#include <wolfssl/wolfcrypt/settings.h>

#undef WOLFSSL_SMALL_STACK
#include <wolfcrypt/src/blake2s.c>
