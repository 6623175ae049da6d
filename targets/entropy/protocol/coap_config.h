/* What libcoap's configure script would have found out. */
#ifndef QRIG_COAP_CONFIG_H
#define QRIG_COAP_CONFIG_H

#include <coap3/coap_defines.h>

#define PACKAGE_NAME "libcoap"
#define PACKAGE_STRING LIBCOAP_PACKAGE_STRING
#define PACKAGE_VERSION LIBCOAP_PACKAGE_VERSION

#define HAVE_ASSERT_H 1
#define HAVE_ERRNO_H 1
#define HAVE_INTTYPES_H 1
#define HAVE_LIMITS_H 1
#define HAVE_MALLOC 1
#define HAVE_NETINET_IN_H 1
#define HAVE_STDIO_H 1
#define HAVE_STRNLEN 1
#define HAVE_SYS_SOCKET_H 1

#ifdef QR_SERVER
#define HAVE_ARPA_INET_H 1
#define HAVE_GETRANDOM 1
#define HAVE_NETDB_H 1
#define HAVE_NET_IF_H 1
#define HAVE_STRUCT_CMSGHDR 1
#define HAVE_SYS_IOCTL_H 1
#define HAVE_SYS_TIME_H 1
#define HAVE_TIME_H 1
#define HAVE_UNISTD_H 1
/* OpenSSL sends datagrams this large where the link allows it. */
#define COAP_RXBUFFER_SIZE 4096
#else
#include "heap.h"

/* Never called: the client installs the pool in its place. */
#define HAVE_RANDOM 1
#define random() (abort(), 0)
#define srandom(seed) ((void)(seed))

#define uthash_malloc(size) qr_heap_alloc(size)
#define uthash_free(block, size) qr_heap_free(block)
#define HASH_NONFATAL_OOM 1

typedef unsigned char u_char;

#ifdef QR_PROFILE_PAPER
#define COAP_WOLFSSL_PKI_CIPHERS "TLS13-AES128-GCM-SHA256"
#else
#define COAP_WOLFSSL_PKI_CIPHERS "TLS13-CHACHA20-POLY1305-SHA256"
#endif
#define COAP_WOLFSSL_PSK_CIPHERS COAP_WOLFSSL_PKI_CIPHERS
#endif

/* A campaign's own macros come before every file, and again here so that they win. */
#ifdef QR_OWN_DEFINES
#include QR_OWN_DEFINES
#endif

#endif
