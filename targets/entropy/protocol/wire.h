/* What the client and the server agree on. docs/server.md describes the resources. */
#ifndef QRIG_WIRE_H
#define QRIG_WIRE_H

#define QR_ENTROPY_PATH "entropy"
#define QR_SIZE_QUERY "bytes="
#define QR_MIXED_QUERY "path=mixed"
/* Names the source in every reply. Even numbers are elective, so other clients may ignore it, and
 * this one is in the experimental range of RFC 7252, section 12.2. */
#define QR_SOURCE_OPTION 65000
/* That option with the longest label, "system-fallback". */
#define QR_SOURCE_OPTION_BYTES 19

/* Over plain CoAP no reply is more than this many times the size of its request. */
#define QR_AMPLIFICATION 3
/* Means nothing. It makes a request larger, to earn a larger reply. */
#define QR_PADDING_OPTION 65002

/* The original client's requests are for this, and for /random_number/8 under it. */
#define QR_ORIGINAL_ORIGIN "http://127.0.0.1:6065"

#endif
