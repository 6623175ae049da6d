/* The libcoap features that the firmware and the server use. */
#ifndef QRIG_COAP_DEFINES_H
#define QRIG_COAP_DEFINES_H

#ifndef QR_KEX_NONE
#define COAP_WITH_LIBWOLFSSL 1
#endif
#define COAP_DISABLE_TCP 1
#define COAP_IPV4_SUPPORT 1
#define COAP_DEFAULT_MTU 1400

#ifdef QR_SERVER
#define COAP_SERVER_SUPPORT 1
#define COAP_IPV6_SUPPORT 1
#define COAP_EPOLL_SUPPORT 1
#define COAP_ASYNC_SUPPORT 1
/* The phrases would make an error several times the size of the request that caused it. */
#define SHORT_ERROR_RESPONSE 1
#define COAP_MAX_LOGGING_LEVEL 4
/* It is longer than the client's, so that the client starts and counts every recovery. */
#define COAP_DTLS_RETRANSMIT_MS 2000
#else
#define COAP_CLIENT_SUPPORT 1
#define COAP_MAX_LOGGING_LEVEL 0
#ifdef QR_PROFILE_FAST
/* So long that libcoap never retransmits, since retry.c has the timer. */
#define COAP_DTLS_RETRANSMIT_MS 1000000
#endif
#endif

/* A campaign's own macros come before every file, and again here so that they win. */
#ifdef QR_OWN_DEFINES
#include QR_OWN_DEFINES
#endif

#endif
