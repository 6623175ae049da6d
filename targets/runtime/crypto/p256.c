/* wolfSSL's P-256 for 32-bit processors, on our field arithmetic and our recoding of scalars. The
 * point formulas, the scalar multiplications and every check are wolfSSL's. */
#include <wolfssl/wolfcrypt/libwolfssl_sources.h>

#if defined(WOLFSSL_HAVE_SP_ECC) && SP_WORD_SIZE == 32
#include <wolfssl/wolfcrypt/sp.h>

#include "divert.h"
#include "p256_field.h"
#include "prepared.h"

_Static_assert(_Generic((sp_digit)0, sword32: 1, default: 0), "limbs may differ only in sign");
#define OUT(limbs) ((word32 *)(limbs))
#define IN(limbs) ((const word32 *)(limbs))

QR_INLINE void qr_sp_256_mont_mul_9(sp_digit *r, const sp_digit *a, const sp_digit *b,
                                    const sp_digit *p, sp_digit p_inverse)
{
    (void)p;
    (void)p_inverse;
    p256_multiply(OUT(r), IN(a), IN(b));
}

QR_INLINE void qr_sp_256_mont_sqr_9(sp_digit *r, const sp_digit *a, const sp_digit *p,
                                    sp_digit p_inverse)
{
    (void)p;
    (void)p_inverse;
    p256_square(OUT(r), IN(a));
}

QR_INLINE void qr_sp_256_mont_add_9(sp_digit *r, const sp_digit *a, const sp_digit *b,
                                    const sp_digit *p)
{
    (void)p;
    p256_add(OUT(r), IN(a), IN(b));
}

QR_INLINE void qr_sp_256_mont_dbl_9(sp_digit *r, const sp_digit *a, const sp_digit *p)
{
    (void)p;
    p256_add(OUT(r), IN(a), IN(a));
}

/* As in wolfSSL's, r may not be a. */
QR_INLINE void qr_sp_256_mont_tpl_9(sp_digit *r, const sp_digit *a, const sp_digit *p)
{
    (void)p;
    p256_add(OUT(r), IN(a), IN(a));
    p256_add(OUT(r), IN(r), IN(a));
}

QR_INLINE void qr_sp_256_mont_sub_9(sp_digit *r, const sp_digit *a, const sp_digit *b,
                                    const sp_digit *p)
{
    (void)p;
    p256_subtract(OUT(r), IN(a), IN(b));
}

QR_INLINE int qr_sp_256_mod_mul_norm_9(sp_digit *r, const sp_digit *a, const sp_digit *p)
{
    (void)p;
    p256_to_montgomery(OUT(r), IN(a));
    return MP_OKAY;
}

static void qr_sp_256_sub_9(sp_digit *r, const sp_digit *a, const sp_digit *b);
struct ecc_recode_256;
static void qr_sp_256_ecc_recode_6_9(const sp_digit *k, struct ecc_recode_256 *digits);

/* Some calls start with an ampersand, so this one is told from its definition by the last argument.
 */
#define sp_256_sub_9(r, a, b) QR_NAME(sp_256_sub_9, b, ~)(r, a, b)
#define sp_256_mont_mul_9(...) QR_DIVERT(sp_256_mont_mul_9, __VA_ARGS__)
#define sp_256_mont_sqr_9(...) QR_DIVERT(sp_256_mont_sqr_9, __VA_ARGS__)
#define sp_256_mont_add_9(...) QR_DIVERT(sp_256_mont_add_9, __VA_ARGS__)
#define sp_256_mont_dbl_9(...) QR_DIVERT(sp_256_mont_dbl_9, __VA_ARGS__)
#define sp_256_mont_tpl_9(...) QR_DIVERT(sp_256_mont_tpl_9, __VA_ARGS__)
#define sp_256_mont_sub_9(...) QR_DIVERT(sp_256_mont_sub_9, __VA_ARGS__)
#define sp_256_mod_mul_norm_9(...) QR_DIVERT(sp_256_mod_mul_norm_9, __VA_ARGS__)
#ifdef QR_WITH_KNOWN
struct sp_point_256;
static int qr_sp_256_ecc_mulmod_9(struct sp_point_256 *r, const struct sp_point_256 *point,
                                  const sp_digit *k, int map, int is_secret, void *heap);
#define sp_256_ecc_mulmod_9(...) QR_DIVERT(sp_256_ecc_mulmod_9, __VA_ARGS__)
#endif
#define sp_256_ecc_recode_6_9(...) QR_DIVERT(sp_256_ecc_recode_6_9, __VA_ARGS__)
#include <wolfcrypt/src/sp_c32.c>

#ifdef QR_WITH_KNOWN
/* A prepared key has a table like the base point's, which saves seven doublings in eight. */
static int qr_sp_256_ecc_mulmod_9(sp_point_256 *r, const sp_point_256 *point, const sp_digit *k,
                                  int map, int is_secret, void *heap)
{
    _Static_assert(sizeof p256_table == 256 * 2 * 9 * 4, "the stored format is wolfSSL's");
    const uint32_t *table = NULL;

    if (!is_secret && qr_prepared.tables_length == sizeof p256_table) {
        byte encoded[1 + 2 * 32] = {4};
        sp_digit coordinate[9];
        /* Encoding a number changes it. */
        sp_256_to_bin_9(XMEMCPY(coordinate, point->x, sizeof coordinate), encoded + 1);
        sp_256_to_bin_9(XMEMCPY(coordinate, point->y, sizeof coordinate), encoded + 1 + 32);
        table = qr_tables_for(encoded, sizeof encoded, sizeof p256_table);
    }
    return table != NULL
               ? sp_256_ecc_mulmod_stripe_9(r, point, (const void *)table, k, map, 0, heap)
               : original_sp_256_ecc_mulmod_9(r, point, k, map, is_secret, heap);
}
#endif

/* wolfSSL multiplies by p - b without carrying first, and our products take no negative limb. */
static void qr_sp_256_sub_9(sp_digit *r, const sp_digit *a, const sp_digit *b)
{
    original_sp_256_sub_9(r, a, b);
    if (a == p256_mod) {
        sp_256_norm_9(r);
    }
}

/* Writes k in digits from -32 to 31. wolfSSL's reads two tables at each secret window. */
static void qr_sp_256_ecc_recode_6_9(const sp_digit *k, struct ecc_recode_256 *digits)
{
    enum { WINDOW_BITS = 6, WINDOWS = 43, RADIX = 1 << WINDOW_BITS };
    word32 carry = 0;

    for (unsigned i = 0; i < WINDOWS; i++) {
        unsigned limb = i * WINDOW_BITS / LIMB_BITS, shift = i * WINDOW_BITS % LIMB_BITS;
        word32 window = IN(k)[limb] >> shift;
        if (limb + 1 < LIMBS) {
            window |= IN(k)[limb + 1] << (LIMB_BITS - shift);
        }
        window = window % RADIX + carry;
        carry = (window + RADIX / 2) / RADIX;
        word32 digit = window - carry * RADIX, sign = -(digit >> 31);
        QR_SETTLE(sign);
        digits[i].i = (word8)((digit ^ sign) - sign);
        digits[i].neg = (word8)(sign & 1);
    }
}
#endif
