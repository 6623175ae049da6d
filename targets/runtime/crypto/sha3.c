/* wolfSSL's SHA-3, with a permutation laid out for the registers of 32-bit RISC-V. */
#include <wolfssl/wolfcrypt/libwolfssl_sources.h>

#if defined(WOLFSSL_SHA3) && defined(__riscv_xlen) && __riscv_xlen == 32
#include <wolfssl/wolfcrypt/sha3.h>

#include "compiler.h"
#include "divert.h"

#define qr_BlockSha3 (BlockSha3)
#define BlockSha3(...) QR_DIVERT(BlockSha3, __VA_ARGS__)
#include <wolfcrypt/src/sha3.c>
#undef BlockSha3

enum { LOW, HIGH, SIDE = 5, LANES = 25, KECCAK_ROUNDS = 24 };

typedef word32 __attribute__((may_alias)) lane[2];

/* FIPS 202, table 2. */
static const byte rotations[LANES] = {0,  1,  62, 28, 27, 36, 44, 6,  55, 20, 3,  10, 43,
                                      25, 39, 41, 45, 15, 21, 8,  18, 2,  61, 56, 14};

/* Without this the compiler keeps a second copy of the state, on the stack. */
QR_INLINE void forget_loads(void)
{
    __asm__ volatile("" : : : "memory");
}

QR_INLINE void rotate_left(word32 out[2], word32 low, word32 high, unsigned bits)
{
    word32 a = bits < 32 ? low : high, b = bits < 32 ? high : low;

    bits %= 32;
    out[LOW] = bits == 0 ? a : a << bits | b >> (32 - bits);
    out[HIGH] = bits == 0 ? b : b << bits | a >> (32 - bits);
}

/* With these lanes inverted, chi needs one NOT a row instead of five: the lane complementing
 * transform of the Keccak team's implementation overview. */
QR_INLINE void complement(lane *state)
{
    static const byte inverted[] = {1, 2, 8, 12, 17, 20};

    QR_UNROLLED
    for (unsigned i = 0; i < sizeof inverted; i++) {
        state[inverted[i]][LOW] ^= ~0u;
        state[inverted[i]][HIGH] ^= ~0u;
    }
}

/* Opaque, so that the two uses of one inverted word in a row share it. */
QR_INLINE word32 inverse(word32 word)
{
    word = ~word;
    __asm__("" : "+r"(word));
    return word;
}

QR_INLINE word32 chi(int x, int y, word32 a, word32 b, word32 c)
{
    switch (SIDE * y + x) {
    case 1:
    case 17:
        return a ^ (inverse(b) | c);
    case 7:
        return a ^ (b | inverse(c));
    case 12:
    case 20:
        return a ^ (inverse(b) & c);
    case 13:
    case 21:
        return inverse(a) ^ (b | c);
    case 18:
        return inverse(a) ^ (b & c);
    case 2:
    case 4:
    case 6:
    case 9:
    case 11:
    case 14:
    case 15:
    case 22:
    case 24:
        return a ^ (b & c);
    default:
        return a ^ (b | c);
    }
}

/* The registers hold a row, theta's effect, and this much of the next round's parity. */
QR_INLINE int is_carried(int x, int half)
{
    return half == LOW && x < 2;
}

/* `parity` has the sums of whole columns where they are carried, and otherwise the last row. */
QR_INLINE void keccak_round(lane *out, lane *in, word32 parity[SIDE][2], const word64 *constant)
{
    word32 effect[SIDE][2], row[SIDE][2];

    forget_loads();
    QR_UNROLLED
    for (int i = 0; i < 2 * SIDE; i++) {
        int x = i / 2, half = i % 2;
        if (!is_carried(x, half)) {
            /* The first row comes from the diagonal, so that is loaded once for both uses. */
            row[x][half] = x == SIDE - 1 ? parity[x][half] : in[(SIDE + 1) * x][half];
            QR_UNROLLED
            for (int y = 0; y < SIDE - 1; y++) {
                parity[x][half] ^= y == x ? row[x][half] : in[SIDE * y + x][half];
            }
            QR_SETTLE(parity[x][half]);
        }
    }
    QR_UNROLLED
    for (int x = 0; x < SIDE; x++) {
        const word32 *before = parity[(x + 4) % SIDE], *after = parity[(x + 1) % SIDE];
        rotate_left(effect[x], after[LOW], after[HIGH], 1);
        effect[x][LOW] ^= before[LOW];
        effect[x][HIGH] ^= before[HIGH];
        QR_SETTLE(effect[x][LOW]);
        QR_SETTLE(effect[x][HIGH]);
    }
    forget_loads();
    QR_UNROLLED
    for (int y = 0; y < SIDE; y++) {
        QR_UNROLLED
        for (int x = 0; x < SIDE; x++) {
            int column = (x + 3 * y) % SIDE, from = SIDE * x + column;
            word32 low = y == 0 && !is_carried(x, LOW) ? row[x][LOW] : in[from][LOW];
            word32 high = y == 0 && !is_carried(x, HIGH) ? row[x][HIGH] : in[from][HIGH];
            rotate_left(row[x], low ^ effect[column][LOW], high ^ effect[column][HIGH],
                        rotations[from]);
            QR_SETTLE(row[x][LOW]);
            QR_SETTLE(row[x][HIGH]);
        }
        QR_UNROLLED
        for (int i = 0; i < 2 * SIDE; i++) {
            int x = i % SIDE, half = i / SIDE;
            word32 word =
                chi(x, y, row[x][half], row[(x + 1) % SIDE][half], row[(x + 2) % SIDE][half]);
            if (x == 0 && y == 0) {
                word ^= (word32)(*constant >> 32 * half);
            }
            out[SIDE * y + x][half] = word;
            if (is_carried(x, half)) {
                parity[x][half] = y == 0 ? word : parity[x][half] ^ word;
                QR_SETTLE(parity[x][half]);
            } else {
                parity[x][half] = word;
            }
        }
    }
}

void BlockSha3(word64 *lanes)
{
    lane *state = (lane *)lanes, between[LANES];
    word32 parity[SIDE][2];

    complement(state);
    QR_UNROLLED
    for (int i = 0; i < 2 * SIDE; i++) {
        int x = i / 2, half = i % 2;
        parity[x][half] = state[x + 20][half];
        if (is_carried(x, half)) {
            parity[x][half] ^=
                state[x][half] ^ state[x + 5][half] ^ state[x + 10][half] ^ state[x + 15][half];
        }
    }
    /* Makes `between` a part of the memory that forget_loads speaks of. */
    __asm__ volatile("" : : "r"(between) : "memory");
    for (const word64 *constant = hash_keccak_r; constant != hash_keccak_r + KECCAK_ROUNDS;
         constant += 2) {
        keccak_round(between, state, parity, constant);
        keccak_round(state, between, parity, constant + 1);
    }
    complement(state);
}
#else
#include <wolfcrypt/src/sha3.c>
#endif
