#include "kme.h"

#include <curl/curl.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <wolfssl/options.h>
#include <wolfssl/wolfcrypt/coding.h>

#include "heap.h"
#include "wipe.h"

enum { URL_MAX = 2048 };
enum { HTTP_OK = 200, HTTP_UNAUTHORIZED = 401, HTTP_FORBIDDEN = 403, HTTP_UNAVAILABLE = 503 };

struct qr_kme {
    CURL *curl;
    char base[URL_MAX];
    char body[16 * 1024];
    size_t length;
};

static size_t take_body(char *data, size_t size, size_t count, void *context)
{
    qr_kme *kme = context;

    if (size * count > sizeof kme->body - kme->length) {
        return 0;
    }
    memcpy(kme->body + kme->length, data, size * count);
    kme->length += size * count;
    return size * count;
}

static bool set_pem(CURL *curl, CURLoption option, const char *text)
{
    struct curl_blob blob = {(void *)text, strlen(text), CURL_BLOB_COPY};

    return curl_easy_setopt(curl, option, &blob) == CURLE_OK;
}

static bool set_up(qr_kme *kme, const qr_kme_settings *settings)
{
    CURL *curl = kme->curl;
    char *peer = curl_easy_escape(curl, settings->peer, 0);
    long is_fresh = settings->reconnects;
    bool fits = peer != NULL && snprintf(kme->base, sizeof kme->base, "%s/api/v1/keys/%s",
                                         settings->url, peer) < (int)sizeof kme->base;

    curl_free(peer);
    /* Only the given CA is trusted, and no proxy gets between a key and its user. */
    curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
    curl_easy_setopt(curl, CURLOPT_CAINFO, NULL);
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2);
    curl_easy_setopt(curl, CURLOPT_FORBID_REUSE, is_fresh);
    curl_easy_setopt(curl, CURLOPT_SSL_SESSIONID_CACHE, 1 - is_fresh);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)settings->timeout_ms);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, kme);
    return fits && strncmp(settings->url, "https://", strlen("https://")) == 0 &&
           set_pem(curl, CURLOPT_CAINFO_BLOB, settings->ca) &&
           set_pem(curl, CURLOPT_SSLCERT_BLOB, settings->certificate) &&
           set_pem(curl, CURLOPT_SSLKEY_BLOB, settings->key);
}

qr_kme *qr_kme_open(const qr_kme_settings *settings)
{
    qr_kme *kme = calloc(1, sizeof *kme);

    /* A parsed reply holds the key too. */
    json_set_alloc_funcs(qr_heap_alloc, qr_heap_wipe_and_free);
    if (kme != NULL && ((kme->curl = curl_easy_init()) == NULL || !set_up(kme, settings))) {
        qr_kme_close(kme);
        return NULL;
    }
    return kme;
}

void qr_kme_close(qr_kme *kme)
{
    if (kme != NULL) {
        curl_easy_cleanup(kme->curl);
        free(kme);
    }
}

static qr_status get(qr_kme *kme, const char *method, const char *argument, json_t **reply,
                     int *detail)
{
    char url[2 * URL_MAX];
    long code = 0;

    snprintf(url, sizeof url, "%s/%s%s", kme->base, method, argument);
    curl_easy_setopt(kme->curl, CURLOPT_URL, url);
    kme->length = 0;
    CURLcode result = curl_easy_perform(kme->curl);
    curl_easy_getinfo(kme->curl, CURLINFO_RESPONSE_CODE, &code);
    *detail = result == CURLE_OK ? (int)code : (int)result;
    *reply =
        result == CURLE_OK && code == HTTP_OK ? json_loadb(kme->body, kme->length, 0, NULL) : NULL;
    qr_wipe(kme->body, kme->length);
    if (result != CURLE_OK) {
        return QR_KME_UNREACHABLE;
    }
    return code != HTTP_OK ? QR_KME_REFUSED : *reply == NULL ? QR_KME_MALFORMED : QR_OK;
}

qr_status qr_kme_status(qr_kme *kme, qr_kme_state *state, int *detail)
{
    json_int_t stored = 0, bits = 0;
    json_t *reply;
    qr_status status = get(kme, "status", "", &reply, detail);

    if (status == QR_OK &&
        json_unpack(reply, "{s:I, s:I}", "stored_key_count", &stored, "key_size", &bits) != 0) {
        status = QR_KME_MALFORMED;
    }
    json_t *extension = json_object_get(reply, "status_extension");
    *state = (qr_kme_state){stored, bits, json_is_true(json_object_get(extension, "simulated"))};
    json_decref(reply);
    return status;
}

/* These need no escaping in a URL, a PSK identity or a log. */
bool qr_is_key_id(const char *id, size_t length)
{
    static const char allowed[] =
        "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_.";
    size_t sound = 0;

    while (sound < length && id[sound] != '\0' && strchr(allowed, id[sound]) != NULL) {
        sound++;
    }
    return length > 0 && length <= QR_KEY_ID_MAX && sound == length;
}

/* Frees the reply. If `key` has an id, the reply's must be the same. */
static qr_status read_key(json_t *reply, qr_qkd_key *key)
{
    uint8_t decoded[2 * QR_QKD_KEY_BYTES];
    word32 length = sizeof decoded;
    const char *id, *text;
    bool is_sound =
        json_unpack(reply, "{s:[{s:s, s:s}!]}", "keys", "key_ID", &id, "key", &text) == 0 &&
        qr_is_key_id(id, strlen(id)) && (key->id[0] == '\0' || strcasecmp(id, key->id) == 0) &&
        Base64_Decode((const byte *)text, (word32)strlen(text), decoded, &length) == 0 &&
        length == QR_QKD_KEY_BYTES;

    if (is_sound) {
        if (key->id[0] == '\0') {
            strcpy(key->id, id);
        }
        memcpy(key->bytes, decoded, length);
    }
    qr_wipe(decoded, sizeof decoded);
    json_decref(reply);
    return is_sound ? QR_OK : QR_KME_MALFORMED;
}

/* The standard has no code for an empty store, and makers differ, so the status has to tell. */
static bool has_run_out(qr_kme *kme, int code)
{
    qr_kme_state state;

    if (code == HTTP_UNAUTHORIZED || code == HTTP_FORBIDDEN) {
        return false;
    }
    return code == HTTP_UNAVAILABLE ||
           (qr_kme_status(kme, &state, &(int){0}) == QR_OK && state.stored_keys == 0);
}

qr_status qr_kme_new_key(qr_kme *kme, qr_qkd_key *key, int *detail)
{
    json_t *reply;
    qr_status status = get(kme, "enc_keys?number=1&size=256", "", &reply, detail);
    json_t *keys = json_object_get(reply, "keys");
    bool gave_none =
        status == QR_KME_REFUSED || (json_is_array(keys) && json_array_size(keys) == 0);

    *key = (qr_qkd_key){0};
    if (status == QR_OK) {
        status = read_key(reply, key);
    }
    return gave_none && has_run_out(kme, *detail) ? QR_NO_QKD_KEY : status;
}

qr_status qr_kme_key_by_id(qr_kme *kme, qr_qkd_key *key, int *detail)
{
    json_t *reply;

    if (!qr_is_key_id(key->id, strlen(key->id))) {
        return QR_BAD_ARGUMENT;
    }
    qr_status status = get(kme, "dec_keys?key_ID=", key->id, &reply, detail);
    return status == QR_OK ? read_key(reply, key) : status;
}
