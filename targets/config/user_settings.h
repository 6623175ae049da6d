/* wolfSSL's settings: what every image shares. */
#ifndef QRIG_USER_SETTINGS_H
#define QRIG_USER_SETTINGS_H

#define WOLFSSL_USER_IO
#define WOLFSSL_NO_SOCK
#define NO_WRITEV
#define NO_FILESYSTEM
#define WOLFSSL_IGNORE_FILE_WARN
/* Otherwise an image holds the time at which it was built. */
#define HAVE_REPRODUCIBLE_BUILD

#include "algorithm_settings.h"

#define NO_RSA
#define NO_DH
#define NO_DSA
#define NO_DES3
#define NO_RC4
#define NO_MD4
#define NO_MD5
#define NO_PWDBASED
#define NO_AES_CBC
#define NO_AES_192

#ifdef __SIZEOF_INT128__
#define HAVE___UINT128_T 1
#define SP_WORD_SIZE 64
#else
#define SP_WORD_SIZE 32
#endif

/* The application's own header, which it gives to qrig_wolfssl in CMake. */
#ifdef QR_SETTINGS
#include QR_SETTINGS
#else
#include "wolfcrypt_settings.h"
#endif

/* A campaign's own macros come before every file, and again here so that they win. */
#ifdef QR_OWN_DEFINES
#include QR_OWN_DEFINES
#endif

#endif
