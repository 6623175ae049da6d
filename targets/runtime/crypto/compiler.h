#ifndef QRIG_CRYPTO_COMPILER_H
#define QRIG_CRYPTO_COMPILER_H

/* Boards build with -Os, which leaves inner loops rolled and their arrays in memory. */
#define QR_INLINE static inline __attribute__((always_inline))
#define QR_UNROLLED _Pragma("GCC unroll 32")

/* Hides a value from the optimiser, which then cannot put off the work that made it, nor turn a
 * mask into a branch. */
#define QR_SETTLE(value) __asm__ volatile("" : "+r"(value))

#endif
