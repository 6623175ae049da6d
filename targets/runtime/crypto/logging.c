/* Compiles wolfSSL's logging without its formatting. With the OpenSSL layer and no log, it writes
 * out a message for every error, even "nothing to read yet", and then drops it. */
#include <wolfssl/wolfcrypt/libwolfssl_sources.h>

#ifndef DEBUG_WOLFSSL
#undef XSNPRINTF
#define XSNPRINTF(...) 0
#endif
#include <wolfcrypt/src/logging.c>
