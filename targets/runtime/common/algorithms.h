/* The rig's names for algorithms, and wolfSSL's. Shared by the firmware and the server. */
#ifndef QRIG_ALGORITHMS_H
#define QRIG_ALGORITHMS_H

/* The TLS group of a key exchange, or zero if there is none by that name. */
int qr_kex_group(const char *name);
/* The TLS code of a signature, or zero if this build lacks it. */
int qr_sig_scheme(const char *name);
/* These give the rig's name for what a session reports, or "unknown". */
const char *qr_kex_from_curve_name(const char *curve_name);
const char *qr_sig_from_nid(int nid);
const char *qr_cipher_from_suite(int suite);
/* Zero if this build lacks it. */
int qr_cipher_suite(const char *name);

#endif
