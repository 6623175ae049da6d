/* What the client and the server agree on. docs/server.md describes the resource. */
#ifndef QRIG_WIRE_H
#define QRIG_WIRE_H

#define QR_ENTROPY_PATH "entropy"
#define QR_SIZE_QUERY "bytes="
/* Names the source in every reply. Even numbers are elective, so other clients may ignore it, and
 * this one is in the experimental range of RFC 7252, section 12.2. */
#define QR_SOURCE_OPTION 65000

#endif
