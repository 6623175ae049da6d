/* wolfSSL's settings: what the firmware and the server share. */
#ifndef QRIG_USER_SETTINGS_H
#define QRIG_USER_SETTINGS_H

#define WOLFSSL_USER_IO
#define WOLFSSL_NO_SOCK
#define NO_WRITEV
#define NO_FILESYSTEM
#define WOLFSSL_IGNORE_FILE_WARN

/* DTLS 1.3. An ML-KEM-1024 key share does not fit in one datagram. */
#define WOLFSSL_TLS13
#define WOLFSSL_DTLS
#define WOLFSSL_DTLS13
#define WOLFSSL_DTLS_MTU
#define WOLFSSL_DTLS_CH_FRAG
#define WOLFSSL_SEND_HRR_COOKIE
#define HAVE_TLS_EXTENSIONS
#define HAVE_SUPPORTED_CURVES
#define HAVE_SNI
#define HAVE_HKDF
#define NO_OLD_TLS
#define NO_SESSION_CACHE

/* libcoap's back end is written against the OpenSSL layer. */
#define OPENSSL_EXTRA
#define HAVE_EX_DATA
/* That layer queues every error on the heap, and libcoap never empties the queue. */
#define NO_ERROR_QUEUE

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

#ifdef QR_SERVER
#include "server_settings.h"
#else
#include "firmware_settings.h"
#endif

#endif
