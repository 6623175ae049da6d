/* Compiles wolfSSL's AES, and records whether it came out hardened against cache timing.
 *
 * wolfSSL hardens it whenever __riscv is defined, which triples the cost of a post-quantum
 * handshake. The study ran on Xtensa, without that, so the emulator's `paper` image hides the
 * macro from this one file. The headers come first because the C library needs it. */
#include <stdbool.h>
#include <wolfssl/wolfcrypt/libwolfssl_sources.h>

#ifdef QR_UNHARDENED_AES
#undef __riscv
#endif
#include <wolfcrypt/src/aes.c>

#ifdef WOLFSSL_AES_TOUCH_LINES
const bool qr_aes_is_hardened = true;
#else
const bool qr_aes_is_hardened = false;
#endif
