/* qrig-load holds DTLS 1.3 sessions open to a CoAP server on loopback, and asks on each in turn. */
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "session.h"

/* Any more exchanges at once could overflow the server's socket, and measure timers instead. */
enum { WINDOW = 16 };

typedef enum { ASK, REOPEN_AND_ASK, ASK_AND_CLOSE } errand;

static void await_progress(qr_load_run *run, qr_load_session *const *busy, size_t count)
{
    struct pollfd watched[WINDOW];
    double wake_at = busy[0]->resend_at;

    for (size_t i = 0; i < count; i++) {
        watched[i] = (struct pollfd){.fd = busy[i]->link.socket, .events = POLLIN};
        wake_at = busy[i]->resend_at < wake_at ? busy[i]->resend_at : wake_at;
    }
    double wait = wake_at - qr_load_now();
    poll(watched, count, wait > 0 ? (int)(wait * 1000) + 1 : 0);
    for (size_t i = 0; i < count; i++) {
        if (watched[i].revents != 0 || qr_load_now() >= busy[i]->resend_at) {
            qr_load_session_advance(run, busy[i]);
        }
    }
}

/* Returns how many sessions are still busy, and moves them to the front. */
static size_t retire(qr_load_run *run, qr_load_session **busy, size_t count, errand task)
{
    size_t kept = 0;

    for (size_t i = 0; i < count; i++) {
        if (qr_load_session_is_busy(busy[i])) {
            busy[kept++] = busy[i];
        } else if (task == ASK_AND_CLOSE && busy[i]->state == QR_LOAD_IDLE) {
            run->tally.open_at_end++;
            qr_load_session_close(run, busy[i]);
        }
    }
    return kept;
}

/* A session that has failed stays failed, so an error is never hidden by a second try. */
static void visit_all(qr_load_run *run, qr_load_session *sessions, errand task)
{
    qr_load_session *busy[WINDOW];
    size_t count = 0, next = 0;

    while (count > 0 || next < run->options.sessions) {
        if (count == WINDOW || next == run->options.sessions) {
            await_progress(run, busy, count);
        } else if (sessions[next++].state != QR_LOAD_FAILED) {
            qr_load_session *session = busy[count++] = &sessions[next - 1];
            if (task == REOPEN_AND_ASK) {
                qr_load_session_close(run, session);
            }
            qr_load_session_ask(run, session);
        }
        count = retire(run, busy, count, task);
    }
}

static void apply_load(qr_load_run *run, qr_load_session *sessions)
{
    visit_all(run, sessions, ASK);
    run->tally.held_from = qr_load_now();
    while (run->tally.open > 0 && qr_load_now() < run->tally.held_from + run->options.seconds) {
        visit_all(run, sessions, run->options.churn ? REOPEN_AND_ASK : ASK);
    }
    run->tally.held_until = qr_load_now();
    /* The last request shows that the server still has the session, and paces the closing. */
    visit_all(run, sessions, ASK_AND_CLOSE);
}

static void allow_many_sockets(void)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

int main(int argc, char **argv)
{
    qr_load_run run = {0};
    int status = 2;

    if (!qr_load_options_parse(argc, argv, &run.options)) {
        return status;
    }
    if (!qr_load_request_encode(&run.request, run.options.path, run.options.query)) {
        fputs("--path or --query is too long\n", stderr);
        return status;
    }
    allow_many_sockets();
    wolfSSL_Init();
    qr_load_session *sessions = calloc(run.options.sessions, sizeof *sessions);
    if (sessions == NULL) {
        perror("--sessions");
    } else if ((run.context = qr_load_tls_context(&run.options)) != NULL) {
        apply_load(&run, sessions);
        qr_load_tally_print(&run.tally);
        status = qr_load_tally_is_clean(&run.tally) ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    free(sessions);
    wolfSSL_CTX_free(run.context);
    wolfSSL_Cleanup();
    return status;
}
