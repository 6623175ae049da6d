/* wolfSSL's settings for the server, which offers every cipher that a profile may ask for. */
#include <arpa/inet.h>
#include <sys/time.h>

#define WOLFSSL_NO_TLS12
#define WOLFSSL_GETRANDOM
#define HAVE_AESGCM
#define GCM_TABLE_4BIT
#define HAVE_CHACHA
#define HAVE_POLY1305
