#include "qrig/agent.h"

#include <string.h>

#include "commands.h"
#include "heap.h"
#include "qrig/calendar.h"
#include "qrig/entropy.h"
#include "qrig/port.h"

enum { PROTOCOL_VERSION = 1 };

extern const bool qr_aes_is_hardened;

static uint32_t boot_id;
/* Static, so that they do not count towards a trial's stack. */
static qr_reply last_reply, notice;

static qr_status hello(const qr_command *command, qr_reply *reply)
{
    (void)command;
    qr_reply_number(reply, "protocol", PROTOCOL_VERSION);
    qr_reply_number(reply, "boot", boot_id);
    qr_reply_text(reply, "build", QR_BUILD_ID);
    qr_reply_number(reply, "aes_hardening", qr_aes_is_hardened);
    qr_reply_number(reply, "heap_live", (int64_t)qr_heap.live);
    return QR_OK;
}

static qr_status set_time(const qr_command *command, qr_reply *reply)
{
    uint64_t seconds;
    (void)reply;

    if (!qr_command_number(command, "unix", INT64_MAX / 2, &seconds)) {
        return QR_BAD_ARGUMENT;
    }
    qr_calendar_set((int64_t)seconds);
    return QR_OK;
}

static const struct {
    const char *verb;
    qr_handler *handler;
} handlers[] = {
    {"hello", hello},
    {"time", set_time},
    {"ca", qr_session_load_ca},
    {"configure", qr_session_configure},
    {"close", qr_session_close},
    {"handshake", qr_trial_handshake},
    {"request", qr_trial_request},
    {"refill", qr_trial_refill},
    {"pool", qr_trial_pool},
};

static qr_status dispatch(const qr_command *command, qr_reply *reply)
{
    for (size_t i = 0; i < sizeof handlers / sizeof *handlers; i++) {
        if (strcmp(handlers[i].verb, command->verb) == 0) {
            return handlers[i].handler(command, reply);
        }
    }
    return QR_BAD_ARGUMENT;
}

static void answer(char *line)
{
    static qr_command command;
    static uint32_t answered;

    if (!qr_command_parse(&command, line) || command.sequence == 0) {
        qr_reply_begin(&notice, 0, "garbled");
        qr_reply_send(&notice);
        return;
    }
    /* A repeated number means that our reply was lost. The trial must not run twice. */
    if (command.sequence != answered) {
        qr_reply_begin(&last_reply, command.sequence, "done");
        qr_reply_text(&last_reply, "status", qr_status_name(dispatch(&command, &last_reply)));
        answered = command.sequence;
    }
    qr_reply_send(&last_reply);
}

static void greet(void)
{
    qr_entropy_get_best_effort((uint8_t *)&boot_id, sizeof boot_id);
    qr_reply_begin(&notice, 0, "hello");
    hello(NULL, &notice);
    qr_reply_send(&notice);
}

void qr_agent_run(void)
{
    static char input[QR_LINE_MAX], line[QR_LINE_MAX];
    size_t length = 0, received;

    greet();
    while ((received = qr_port_console_read(input, sizeof input)) > 0) {
        for (size_t i = 0; i < received; i++) {
            if (input[i] != '\n' && input[i] != '\r') {
                /* An overlong line is cut, and then fails its checksum. */
                if (length < sizeof line - 1) {
                    line[length++] = input[i];
                }
            } else if (length > 0) {
                line[length] = '\0';
                length = 0;
                answer(line);
            }
        }
    }
    qr_session_close(NULL, NULL);
}
