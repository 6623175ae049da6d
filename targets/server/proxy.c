#include "proxy.h"

#include <stdio.h>
#include <string.h>

#include "number_reply.h"
#include "wipe.h"

enum { BACKEND_TIMEOUT_MS = 5000, URL_MAX = 512 };

bool qr_proxy_open(qr_proxy *proxy)
{
    return (proxy->transfers = curl_multi_init()) != NULL;
}

static void end_transfer(qr_proxy *proxy, qr_forward *forward)
{
    if (forward->transfer != NULL) {
        curl_multi_remove_handle(proxy->transfers, forward->transfer);
        curl_easy_cleanup(forward->transfer);
        forward->transfer = NULL;
    }
}

void qr_proxy_close(qr_proxy *proxy)
{
    for (size_t i = 0; i < QR_MOST_FORWARDS; i++) {
        end_transfer(proxy, &proxy->forwards[i]);
    }
    curl_multi_cleanup(proxy->transfers);
    qr_wipe(proxy, sizeof *proxy);
}

static size_t keep_body(char *data, size_t size, size_t count, void *argument)
{
    qr_forward *forward = argument;
    size_t length = size * count;

    if (length > sizeof forward->body - forward->length) {
        return 0;
    }
    memcpy(forward->body + forward->length, data, length);
    forward->length += length;
    return length;
}

static bool start_transfer(qr_proxy *proxy, qr_forward *forward, const char *url)
{
    CURL *transfer = forward->transfer = curl_easy_init();

    /* No redirect, and no proxy from the environment: only the back end is ever asked. */
    return transfer != NULL && curl_easy_setopt(transfer, CURLOPT_URL, url) == CURLE_OK &&
           curl_easy_setopt(transfer, CURLOPT_FOLLOWLOCATION, 0L) == CURLE_OK &&
           curl_easy_setopt(transfer, CURLOPT_PROXY, "") == CURLE_OK &&
           curl_easy_setopt(transfer, CURLOPT_NOSIGNAL, 1L) == CURLE_OK &&
           curl_easy_setopt(transfer, CURLOPT_TIMEOUT_MS, (long)BACKEND_TIMEOUT_MS) == CURLE_OK &&
           curl_easy_setopt(transfer, CURLOPT_WRITEFUNCTION, keep_body) == CURLE_OK &&
           curl_easy_setopt(transfer, CURLOPT_WRITEDATA, forward) == CURLE_OK &&
           curl_easy_setopt(transfer, CURLOPT_PRIVATE, forward) == CURLE_OK &&
           curl_multi_add_handle(proxy->transfers, transfer) == CURLM_OK;
}

void qr_proxy_begin(qr_proxy *proxy, const qr_exchange *exchange, const qr_request *request)
{
    qr_forward *forward = proxy->forwards;
    char url[URL_MAX];

    while (forward < proxy->forwards + QR_MOST_FORWARDS && forward->waiting != NULL) {
        forward++;
    }
    if (forward == proxy->forwards + QR_MOST_FORWARDS) {
        qr_exchange_refuse(exchange, 503, "the back end is too slow", 1);
        return;
    }
    snprintf(url, sizeof url, "%s/random_number/%zu%s", exchange->service->options->proxy_backend,
             request->bytes, request->path == QR_MIXED ? "?path=mixed" : "");
    if (start_transfer(proxy, forward, url) &&
        (forward->waiting = coap_register_async(exchange->session, exchange->request, 0)) != NULL) {
        coap_async_set_app_data(forward->waiting, forward);
    } else {
        end_transfer(proxy, forward);
        qr_exchange_refuse(exchange, 500, "", 0);
    }
}

void qr_proxy_work(qr_proxy *proxy)
{
    int count;

    curl_multi_perform(proxy->transfers, &count);
    for (CURLMsg *ended; (ended = curl_multi_info_read(proxy->transfers, &count)) != NULL;) {
        char *private;

        curl_easy_getinfo(ended->easy_handle, CURLINFO_PRIVATE, &private);
        qr_forward *forward = (qr_forward *)(void *)private;
        forward->result = ended->data.result;
        curl_easy_getinfo(ended->easy_handle, CURLINFO_RESPONSE_CODE, &forward->http_status);
        end_transfer(proxy, forward);
        coap_async_trigger(forward->waiting);
    }
}

static void relay(const qr_exchange *exchange, const qr_forward *forward)
{
    qr_number_reply parsed;
    char shorter[QR_JSON_MAX];
    bool is_json = qr_number_reply_parse(&parsed, (const uint8_t *)forward->body, forward->length);

    if (forward->result == CURLE_OPERATION_TIMEDOUT) {
        qr_exchange_refuse(exchange, 504, "the back end did not answer", 0);
    } else if (forward->http_status == 503 || forward->http_status == 429 ||
               (is_json && parsed.is_error)) {
        qr_exchange_send_whole(exchange, 503, shorter,
                               qr_error_json(shorter, "the back end failed"));
    } else if (forward->result != CURLE_OK || forward->http_status != 200 || !is_json) {
        qr_exchange_refuse(exchange, 502, "the back end gave no number", 0);
    } else if (qr_exchange_fits_whole(exchange, forward->length)) {
        qr_exchange_send_whole(exchange, 205, forward->body, forward->length);
    } else {
        qr_origin origin = {parsed.source, false, parsed.is_fallback};
        qr_exchange_send_whole(exchange, 205, shorter,
                               qr_number_json(shorter, parsed.bytes, sizeof parsed.bytes, origin));
    }
    qr_wipe(&parsed, sizeof parsed);
    qr_wipe(shorter, sizeof shorter);
}

bool qr_proxy_finish(const qr_exchange *exchange)
{
    coap_async_t *waiting =
        coap_find_async(exchange->session, coap_pdu_get_token(exchange->request));
    qr_forward *forward = waiting == NULL ? NULL : coap_async_get_app_data(waiting);

    if (forward != NULL) {
        relay(exchange, forward);
        qr_wipe(forward, sizeof *forward);
        coap_async_set_app_data(waiting, NULL);
    }
    /* A repeat of the request can come between the answer and libcoap's forgetting it. */
    return waiting != NULL;
}
