/* A command, and ISO 7816-4's status words, which every layer of the token returns. */
#ifndef QRIG_APDU_H
#define QRIG_APDU_H

#include <stddef.h>
#include <stdint.h>

enum { QR_OBJECT_MAX = 8192 };
enum { QR_PUT_DATA = 0xda };

/* A whole command. Its answer replaces its data, in a buffer of QR_OBJECT_MAX bytes. */
typedef struct {
    uint8_t instruction;
    uint16_t parameters;
    uint8_t *data;
    size_t length, answer_length;
} qr_request;

typedef enum {
    QR_SW_OK = 0x9000,
    QR_SW_MORE = 0x6100,       /* plus how many bytes, where zero means 256 or more */
    QR_SW_WRONG_CODE = 0x63c0, /* plus the tries that are left */
    QR_SW_NO_ENTROPY = 0x6400,
    QR_SW_STORAGE_FAILED = 0x6581,
    QR_SW_WRONG_LENGTH = 0x6700,
    QR_SW_CHAIN_BROKEN = 0x6883,
    QR_SW_CANNOT_CHAIN = 0x6884,
    QR_SW_NOT_VERIFIED = 0x6982,
    QR_SW_BLOCKED = 0x6983,
    QR_SW_NOT_NOW = 0x6985,
    QR_SW_WRONG_DATA = 0x6a80,
    QR_SW_NO_SUCH_APPLICATION = 0x6a82,
    QR_SW_NO_ROOM = 0x6a84,
    QR_SW_WRONG_PARAMETERS = 0x6a86,
    QR_SW_NOT_FOUND = 0x6a88,
    QR_SW_UNKNOWN_INSTRUCTION = 0x6d00,
    QR_SW_UNKNOWN_CLASS = 0x6e00,
    QR_SW_FAILED = 0x6f00,
} qr_status_word;

#endif
