/* wolfSSL's BLAKE2s, which its OpenSSL layer refers to. The pool has its own, in hash.c. */
#include <wolfcrypt/src/blake2s.c>
