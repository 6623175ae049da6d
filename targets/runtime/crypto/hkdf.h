/* TLS 1.3 draws several keys from each secret, and wolfSSL derives its first secret up to three
 * times. Between these two calls, each is worked out once. The cache is on the heap. */
#ifndef QRIG_CRYPTO_HKDF_H
#define QRIG_CRYPTO_HKDF_H

#ifdef QR_TUNED
void qr_hkdf_remember(void);
/* Wipes the cache, if there is one. */
void qr_hkdf_forget(void);
#else
#define qr_hkdf_remember() ((void)0)
#define qr_hkdf_forget() ((void)0)
#endif

#endif
