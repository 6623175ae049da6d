/* The direct path as an OpenSSL 3 provider with one generator, QRIG. It has no DRBG: every byte
 * comes from the source, and a failed source fails the call. */
#include <openssl/core_dispatch.h>
#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/params.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "source.h"

enum { STRENGTH_BITS = 256, WAIT_MS = 3000, MOST_PER_CALL = 16384 };

typedef struct {
    const OSSL_CORE_HANDLE *core;
    OSSL_FUNC_core_new_error_fn *new_error;
    OSSL_FUNC_core_vset_error_fn *set_error;
    qr_source_config config;
    qr_source *source;
    pid_t owner; /* of the source. Its threads do not survive a fork, and its bytes must not. */
} provider;

static pthread_mutex_t opening = PTHREAD_MUTEX_INITIALIZER;

static void lock_opening(void)
{
    pthread_mutex_lock(&opening);
}

static void unlock_opening(void)
{
    pthread_mutex_unlock(&opening);
}

__attribute__((constructor)) static void guard_forks(void)
{
    pthread_atfork(lock_opening, unlock_opening, unlock_opening);
}

__attribute__((format(printf, 2, 3))) static int fail(const provider *self, const char *format, ...)
{
    va_list arguments;

    if (self->new_error != NULL && self->set_error != NULL) {
        va_start(arguments, format);
        self->new_error(self->core);
        self->set_error(self->core, 1, format, arguments);
        va_end(arguments);
    }
    return 0;
}

static qr_source *source_of_this_process(provider *self)
{
    char error[QR_MESSAGE_MAX];

    lock_opening();
    if (self->source == NULL || self->owner != getpid()) {
        self->source = qr_source_open(&self->config, error);
        self->owner = getpid();
    }
    qr_source *source = self->source;
    unlock_opening();
    if (source == NULL) {
        fail(self, "%s", error);
    }
    return source;
}

static int generate(void *context, unsigned char *out, size_t length, unsigned strength,
                    int prediction_resistance, const unsigned char *extra, size_t extra_length)
{
    provider *self = context;
    qr_source *source = source_of_this_process(self);
    qr_source_status status;
    (void)prediction_resistance;
    (void)extra;
    (void)extra_length;

    if (source == NULL || strength > STRENGTH_BITS) {
        return 0;
    }
    if (qr_source_take(source, out, length, WAIT_MS)) {
        return 1;
    }
    qr_source_read_status(source, 0, &status);
    return fail(self, "the source is %s: %s", qr_source_state_name(status.state),
                status.cause[0] ? status.cause : "it gives bytes too slowly");
}

/* All of OpenSSL's generators share the one source, which does its own locking. */
static void *new_context(void *self, void *parent, const OSSL_DISPATCH *parent_calls)
{
    (void)parent;
    (void)parent_calls;
    return self;
}

static void nothing_to_do(void *context)
{
    (void)context;
}

static int succeed(void *context)
{
    (void)context;
    return 1;
}

static int instantiate(void *context, unsigned strength, int prediction_resistance,
                       const unsigned char *text, size_t length, const OSSL_PARAM params[])
{
    (void)context;
    (void)prediction_resistance;
    (void)text;
    (void)length;
    (void)params;
    return strength <= STRENGTH_BITS;
}

static const OSSL_PARAM *gettable_params(void *context, void *self)
{
    static const OSSL_PARAM known[] = {
        OSSL_PARAM_int(OSSL_RAND_PARAM_STATE, NULL),
        OSSL_PARAM_uint(OSSL_RAND_PARAM_STRENGTH, NULL),
        OSSL_PARAM_size_t(OSSL_RAND_PARAM_MAX_REQUEST, NULL),
        OSSL_PARAM_END,
    };
    (void)context;
    (void)self;
    return known;
}

/* By hand, so that the module needs no symbol of libcrypto and loads into any version. */
static int get_params(void *context, OSSL_PARAM params[])
{
    static const struct {
        const char *key;
        uint32_t value;
    } known[] = {
        {OSSL_RAND_PARAM_STATE, EVP_RAND_STATE_READY},
        {OSSL_RAND_PARAM_STRENGTH, STRENGTH_BITS},
        {OSSL_RAND_PARAM_MAX_REQUEST, MOST_PER_CALL},
    };
    (void)context;

    for (OSSL_PARAM *param = params; param != NULL && param->key != NULL; param++) {
        for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
            uint64_t wide = known[i].value;
            bool is_wide = param->data_size == sizeof wide;

            if (strcmp(param->key, known[i].key) != 0) {
                continue;
            }
            if (param->data == NULL || (!is_wide && param->data_size != sizeof known[i].value)) {
                return 0;
            }
            memcpy(param->data, is_wide ? (const void *)&wide : &known[i].value, param->data_size);
            param->return_size = param->data_size;
        }
    }
    return 1;
}

#define ENTRY(id, function) {id, (void (*)(void))(function)}

static const OSSL_ALGORITHM *query(void *self, int operation, int *no_cache)
{
    static const OSSL_DISPATCH calls[] = {
        ENTRY(OSSL_FUNC_RAND_NEWCTX, new_context),
        ENTRY(OSSL_FUNC_RAND_FREECTX, nothing_to_do),
        ENTRY(OSSL_FUNC_RAND_INSTANTIATE, instantiate),
        ENTRY(OSSL_FUNC_RAND_UNINSTANTIATE, succeed),
        ENTRY(OSSL_FUNC_RAND_GENERATE, generate),
        ENTRY(OSSL_FUNC_RAND_ENABLE_LOCKING, succeed),
        ENTRY(OSSL_FUNC_RAND_LOCK, succeed),
        ENTRY(OSSL_FUNC_RAND_UNLOCK, nothing_to_do),
        ENTRY(OSSL_FUNC_RAND_GETTABLE_CTX_PARAMS, gettable_params),
        ENTRY(OSSL_FUNC_RAND_GET_CTX_PARAMS, get_params),
        {0, NULL},
    };
    static const OSSL_ALGORITHM generators[] = {
        {"QRIG", "provider=qrig", calls, "A tested and conditioned hardware source"},
        {NULL, NULL, NULL, NULL},
    };
    (void)self;

    *no_cache = 0;
    return operation == OSSL_OP_RAND ? generators : NULL;
}

static void teardown(void *context)
{
    provider *self = context;

    if (self->source != NULL && self->owner == getpid()) {
        qr_source_close(self->source);
    }
    free((char *)self->config.spec);
    free(self);
}

static const OSSL_ITEM *reasons(void *self)
{
    static const OSSL_ITEM known[] = {{1, "no entropy"}, {0, NULL}};
    (void)self;
    return known;
}

/* From the provider's section of openssl.cnf. */
static bool configure(provider *self, OSSL_FUNC_core_get_params_fn *get)
{
    char *spec = NULL, *claim = NULL, *alarm_bits = NULL;
    OSSL_PARAM wanted[] = {
        OSSL_PARAM_utf8_ptr("source", &spec, 0),
        OSSL_PARAM_utf8_ptr("claim", &claim, 0),
        OSSL_PARAM_utf8_ptr("alarm_bits", &alarm_bits, 0),
        OSSL_PARAM_END,
    };

    if (get == NULL || !get(self->core, wanted) || spec == NULL) {
        return fail(self, "the qrig provider needs a `source` in its section of openssl.cnf");
    }
    self->config.claim = claim == NULL ? QR_DEFAULT_CLAIM : atof(claim);
    self->config.alarm_bits =
        alarm_bits == NULL ? QR_DEFAULT_ALARM_BITS : (unsigned)atoi(alarm_bits);
    return (self->config.spec = strdup(spec)) != NULL;
}

__attribute__((visibility("default"))) int OSSL_provider_init(const OSSL_CORE_HANDLE *core,
                                                              const OSSL_DISPATCH *offered,
                                                              const OSSL_DISPATCH **calls,
                                                              void **context)
{
    static const OSSL_DISPATCH ours[] = {
        ENTRY(OSSL_FUNC_PROVIDER_QUERY_OPERATION, query),
        ENTRY(OSSL_FUNC_PROVIDER_GET_REASON_STRINGS, reasons),
        ENTRY(OSSL_FUNC_PROVIDER_TEARDOWN, teardown),
        {0, NULL},
    };
    OSSL_FUNC_core_get_params_fn *get = NULL;
    provider *self = calloc(1, sizeof *self);

    if (self == NULL) {
        return 0;
    }
    self->core = core;
    for (; offered->function_id != 0; offered++) {
        if (offered->function_id == OSSL_FUNC_CORE_GET_PARAMS) {
            get = OSSL_FUNC_core_get_params(offered);
        } else if (offered->function_id == OSSL_FUNC_CORE_NEW_ERROR) {
            self->new_error = OSSL_FUNC_core_new_error(offered);
        } else if (offered->function_id == OSSL_FUNC_CORE_VSET_ERROR) {
            self->set_error = OSSL_FUNC_core_vset_error(offered);
        }
    }
    if (!configure(self, get)) {
        teardown(self);
        return 0;
    }
    *calls = ours;
    *context = self;
    return 1;
}
