/* Fetches entropy over CoAP, plain or inside DTLS 1.3. One open client at a time, on one thread. */
#ifndef QRIG_CLIENT_H
#define QRIG_CLIENT_H

#include "qrig/port.h"
#include "qrig/status.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Below 16 bytes an honest reply could look stuck or repeated. */
#define QR_FETCH_MIN 16u
#define QR_FETCH_MAX 256u

#define QR_PIN_BYTES 32u
#define QR_RESOURCE_MAX 100u
/* wolfSSL follows no longer a chain. */
#define QR_MOST_CERTIFICATES 9u

/* The client's own values of qr_status. */
enum {
    QR_WRONG_GROUP = 15,
    QR_WRONG_SIGNATURE,
    QR_ERROR_REPLY,
    QR_WRONG_LENGTH,
    QR_BAD_ENTROPY,
    QR_WRONG_CIPHER = 22,
    QR_WRONG_CERTIFICATE,
    QR_NOT_RESUMED,
    QR_BAD_CLIENT_KEY = QR_FIRST_OWN_ERROR,
    QR_PSK_NOT_ACCEPTED,
};

/* What one session leaves for the next to resume with. Start it zeroed. It holds a secret on the
 * heap until it is forgotten. It is offered only under the CA or pin, the server name and the
 * signature that earned it. */
typedef struct {
    struct {
        struct WOLFSSL_SESSION *session;
        int64_t certified_at;
        uint8_t trust_key[32], trust[16];
    } internal;
} qr_ticket;

/* The ML-KEM key of one later handshake. Start it zeroed. It holds a secret on the heap until that
 * handshake takes it, or it is forgotten. */
typedef struct {
    struct {
        struct MlKemKey *key;
    } internal;
} qr_next_key;

typedef struct {
    qr_endpoint server;
    const char *kex; /* such as "ml-kem-512", or "none" for plain CoAP */
    /* What the server must sign with, such as "ml-dsa-44". "ml-dsa" is any level, and NULL any. */
    const char *sig;
    /* A host name or an IP address among the certificate's names. Other text, such as text with
     * spaces, must be its common name. */
    const char *server_name;
    bool verify;       /* check the certificate's chain, dates and name */
    const uint8_t *ca; /* DER or PEM. Several certificates may follow each other */
    size_t ca_length;
    uint32_t timeout_ms;     /* for connecting, and again for each fetch */
    uint16_t mtu;            /* the largest DTLS datagram to send; zero means 1,400 bytes */
    bool is_mixed_path;      /* ask for the server's kernel pool, not its device */
    bool is_original_server; /* a QEaaS server, which takes Proxy-Uri and answers in JSON */
    /* The rest is for the fast profile, and may be left zero. A pin and a ticket need `verify`. */
    const char *cipher;      /* "aes-128-gcm" or, by default, "chacha20-poly1305" */
    const uint8_t *pin;      /* SHA-256 of the server's DER certificate, trusted in place of a CA */
    qr_ticket *ticket;       /* resumes when it can, and makes a full handshake when it cannot */
    uint16_t least_retry_ms; /* the shortest wait before sending again; zero means 200 */

    /* These may be left zero too. */
    const char *sni;      /* the name to ask the server for, if not `server_name` */
    const char *resource; /* in place of "entropy?bytes={size}" */
    bool offers_only_sig; /* so that a server with several certificates can choose by `sig` */

    /* With the extra "mutual": its own certificate, any CAs after it, and its key, in DER or PEM.
     * An ML-DSA key that holds a seed is generated anew in each handshake, so give the expanded
     * one. */
    const uint8_t *client_chain, *client_key;
    size_t client_chain_length, client_key_length;

    /* With the extra "psk", and `verify`: a key of 16 to 64 bytes, in place of any certificate. */
    const char *psk_identity;
    const uint8_t *psk;
    size_t psk_length;

    /* With the extra "known", and `verify`: the server's public key, in place of a CA. It is what
     * `qrig pki known` writes, at an address that is a multiple of 4, or a DER public key. */
    const uint8_t *known_key;
    size_t known_key_length;

    /* The length of the first fetch or refill. In the fast profile its request then goes out with
     * the end of the handshake, which saves a round trip. */
    uint16_t first_fetch_length;
    qr_next_key *next_key; /* is used up by the handshake, if it holds a key of the right size */
} qr_client_config;

/* How a certificate was signed. */
typedef struct {
    uint32_t algorithm; /* the last four bytes of its object identifier */
    uint32_t length;    /* which tells ECDSA's curves apart */
} qr_signature;

typedef struct {
    /* Read back from the session once it is up; NULL until then. */
    const char *kex;
    const char *sig; /* NULL with a ticket or a pre-shared key, since nothing is signed then */
    const char *cipher;
    const char *session;    /* "full", "pinned", "known", "resumed" or "psk" */
    const char *client_sig; /* NULL unless the server asked for our certificate, and got it */
    /* The certificates that the server sent, its own first. */
    unsigned certificates;
    qr_signature signatures[QR_MOST_CERTIFICATES];
    bool verified;
    /* The server's own label for the last reply's source; empty if it gave none. */
    char source[24];
    unsigned credited_bits; /* offered to the pool by the last refill */
    /* Goes with a failure: a wolfSSL error, a TLS alert, a CoAP code such as 503, or a length. */
    int detail;

    struct {
        const qr_client_config *config;
        struct coap_context_t *context;
        struct coap_session_t *session;
        bool waiting;
        bool offered_ticket;
        qr_status outcome;
        unsigned heap_failures;
        uint32_t requests;
        uint8_t token[4];
        uint8_t *reply;
        size_t reply_length;
        bool is_connecting;
        /* The request that went out with the handshake. */
        struct {
            bool is_sent;
            qr_status outcome;
            unsigned datagram_bytes;
            uint8_t *held; /* its reply, if that came before anyone asked for it */
        } first;
    } internal;
} qr_client;

/* The config must outlive the connection. On failure nothing is left open. */
QR_MUST_CHECK qr_status qr_client_connect(qr_client *client, const qr_client_config *config);
/* Gets exactly `length` bytes, and refuses them if they are all alike or repeat the last reply. */
QR_MUST_CHECK qr_status qr_client_fetch(qr_client *client, uint8_t *out, size_t length);
/* Fetches into the entropy pool. The bytes earn credit only over a verified session. */
QR_MUST_CHECK qr_status qr_client_refill(qr_client *client, size_t length);
void qr_client_close(qr_client *client);
void qr_ticket_forget(qr_ticket *ticket);
/* For the fast profile. Of a hybrid `kex`, it makes the ML-KEM half. */
QR_MUST_CHECK qr_status qr_next_key_make(qr_next_key *next, const char *kex);
void qr_next_key_forget(qr_next_key *next);

#ifdef __cplusplus
}
#endif

#endif
