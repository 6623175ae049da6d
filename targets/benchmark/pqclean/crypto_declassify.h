/* As compat.h. The mark is for constant-time checkers, and does nothing in a measured build. */
#ifndef QRIG_CRYPTO_DECLASSIFY_H
#define QRIG_CRYPTO_DECLASSIFY_H

#define crypto_declassify(address, length) ((void)0)

#endif
