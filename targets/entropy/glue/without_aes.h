/* Comes before wolfSSL's dtls13.c, which defines a function for AES even where it never calls it.
 */
#include <wolfssl/wolfcrypt/libwolfssl_sources.h>

#ifdef NO_AES
#include <wolfssl/internal.h>

#define aes chacha
#define Aes ChaCha
#define wc_AesInit(...) NOT_COMPILED_IN
#define wc_AesSetKey(...) NOT_COMPILED_IN
#define wc_AesFree(...) ((void)0)
#endif
