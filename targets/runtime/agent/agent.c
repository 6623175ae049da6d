#include "qrig/agent.h"

#include <string.h>

#include "application.h"
#include "board.h"
#include "heap.h"
#include "label.h"
#include "qrig/calendar.h"
#include "qrig/entropy.h"
#include "qrig/port.h"
#include "seal.h"
#include "wipe.h"

enum { PROTOCOL_VERSION = 1 };

extern const bool qr_aes_is_hardened;

static uint32_t boot_id;
/* Static, so that they do not count towards a trial's stack. */
static qr_reply last_reply, notice;

static qr_status hello(const qr_command *command, qr_reply *reply)
{
    (void)command;
    qr_reply_number(reply, "protocol", PROTOCOL_VERSION);
    qr_reply_fields(reply, qr_image_label + strlen(QR_LABEL_MARK));
    qr_reply_number(reply, "network", qr_board_has_network());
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

static qr_status read_clock(const qr_command *command, qr_reply *reply)
{
    (void)command;
    qr_reply_number(reply, "ns", (int64_t)qr_port_now_ns());
    return QR_OK;
}

static const qr_verb own_verbs[] = {
    {"hello", hello, false},
    {"time", set_time, false},
    {"clock", read_clock, false},
#ifdef QR_SEALS
    {"seal", qr_seal_make_key, false},
#endif
    {"wifi", qr_board_join, false},
    {"link", qr_board_link, false},
    {"reboot", qr_board_reboot, false},
    {"close", qr_application_close, false},
    {NULL, NULL, false},
};

/* A leak shows as a trend in these. */
static void report_what_is_left(qr_reply *reply)
{
    qr_reply_number(reply, "heap_after", (int64_t)qr_heap.live);
    if (qr_board_has_network()) {
        qr_reply_number(reply, "system_heap_free", (int64_t)qr_this_board->system_heap_free());
    }
}

static const qr_verb *find(const qr_verb *verbs, const char *word)
{
    while (verbs->verb != NULL && strcmp(verbs->verb, word) != 0) {
        verbs++;
    }
    return verbs->verb == NULL ? NULL : verbs;
}

static qr_status dispatch(const qr_command *command, qr_reply *reply)
{
    const qr_verb *verb = find(own_verbs, command->verb);

    if (verb == NULL && (verb = find(qr_application_verbs, command->verb)) == NULL) {
        return QR_BAD_ARGUMENT;
    }
    qr_status status = verb->handler(command, reply);
    if (verb->is_trial) {
        report_what_is_left(reply);
    }
    return status;
}

/* Every line names its boot, so a reboot shows even if the greeting was lost. */
static void begin(qr_reply *reply, uint32_t sequence, const char *word)
{
    qr_reply_begin(reply, sequence, word);
    qr_reply_number(reply, "boot", boot_id);
}

static void answer(char *line)
{
    static qr_command command;
    static uint32_t answered;

    if (!qr_command_parse(&command, line) || command.sequence == 0) {
        begin(&notice, 0, "garbled");
        qr_reply_send(&notice);
        return;
    }
    /* A repeated number means that our reply was lost. The trial must not run twice. */
    if (command.sequence != answered) {
        begin(&last_reply, command.sequence, "done");
        qr_reply_text(&last_reply, "status", qr_status_name(dispatch(&command, &last_reply)));
        answered = command.sequence;
    }
    qr_reply_send(&last_reply);
}

static void greet(void)
{
    qr_entropy_get_best_effort((uint8_t *)&boot_id, sizeof boot_id);
    begin(&notice, 0, "hello");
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
                answer(line);
                /* A command may carry a secret, such as a token's PIN. */
                qr_wipe(line, length);
                length = 0;
            }
        }
        qr_wipe(input, received);
    }
    qr_application_close(NULL, NULL);
}

void qr_agent_run_on(const qr_board *board)
{
    qr_this_board = board;
    qr_agent_run();
}
