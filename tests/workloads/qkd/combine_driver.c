/* Reads two secrets, and writes what the combiner and the key id in its arguments make of them. */
#include <stdio.h>

#include "combine.h"

int main(int argc, char **argv)
{
    uint8_t exported[QR_QKD_KEY_BYTES], psk[QR_QKD_KEY_BYTES];
    qr_qkd_key key;

    return argc != 3 || snprintf(key.id, sizeof key.id, "%s", argv[2]) < 0 ||
           fread(exported, sizeof exported, 1, stdin) != 1 ||
           fread(key.bytes, sizeof key.bytes, 1, stdin) != 1 ||
           !qr_combine(qr_combiner_named(argv[1]), exported, &key, psk) ||
           fwrite(psk, sizeof psk, 1, stdout) != 1;
}
