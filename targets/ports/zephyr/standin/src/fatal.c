/* Fatal errors, printed as Zephyr prints them on the chip that the image is for. */
#include <signal.h>
#include <string.h>
#include <unistd.h>
#include <unwind.h>
#include <zephyr/kernel.h>
#include <zephyr/logging/log.h>

#include "standin.h"

LOG_MODULE_REGISTER(os, LOG_LEVEL_ERR);

enum { MOST_FRAMES = 40, XTENSA_CALL_BYTES = 3, RISCV_TRACE_FRAMES = 8 };

typedef struct {
    unsigned pc[MOST_FRAMES], sp[MOST_FRAMES], count;
} call_chain;

/* From the linker. */
extern const char etext[];

static _Atomic bool halted;

bool standin_has_halted(void)
{
    return halted;
}

void standin_fatal_error(int reason, const char *description)
{
    LOG_ERR(">>> ZEPHYR FATAL ERROR %d: %s on CPU 0", reason, description);
    LOG_ERR("Current thread: 0x%x (unknown)", (unsigned)(uintptr_t)k_current_get());
    LOG_ERR("Halting system");
    halted = true;
    for (;;) {
        pause();
    }
}

/* Keeps the frame that the signal interrupted and its callers, where they are the image's own. */
static _Unwind_Reason_Code note_frame(struct _Unwind_Context *frame, void *data)
{
    call_chain *chain = data;
    int interrupted = 0;
    uintptr_t pc = _Unwind_GetIPInfo(frame, &interrupted);

    if (interrupted || (chain->count > 0 && pc != 0 && pc < (uintptr_t)etext)) {
        chain->pc[chain->count] = (unsigned)pc;
        chain->sp[chain->count++] = (unsigned)_Unwind_GetCFA(frame);
    }
    return chain->count < MOST_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static void dump_xtensa(const call_chain *chain, unsigned address)
{
    LOG_ERR(" ** FATAL EXCEPTION");
    LOG_ERR(" ** CPU 0 EXCCAUSE 28 (load prohibited)");
    LOG_ERR(" **  PC %#x VADDR %#x", chain->pc[0], address);
    LOG_ERR(" **  PS 0x60020");
    LOG_ERR(" **    (INTLEVEL:0 EXCM: 0 UM:1 RING:0 WOE:1 OWB:0 CALLINC:2)");
    /* The top bits of a return address in A0 hold the size of the register window. */
    LOG_ERR(" **  A0 %#x  SP %#x  A2 0  A3 0", chain->pc[1] | 0x80000000, chain->sp[0]);
    standin_print("\r\n\r\nBacktrace:");
    for (unsigned i = 0; i < chain->count; i++) {
        standin_print("0x%08x:0x%08x ", chain->pc[i] - XTENSA_CALL_BYTES, chain->sp[i]);
    }
    standin_print("\r\n\r\n");
}

/* The return address comes before the program counter, and the trace leaves it out. */
static void dump_riscv(const call_chain *chain, unsigned address)
{
    LOG_ERR(" mcause: 5, Load access fault");
    LOG_ERR("  mtval: %x", address);
    LOG_ERR("     sp: %08x", chain->sp[0]);
    LOG_ERR("     ra: %08x", chain->pc[1]);
    LOG_ERR("   mepc: %08x", chain->pc[0]);
    LOG_ERR("mstatus: 00001880");
    LOG_ERR("call trace:");
    for (unsigned i = 0; i + 1 < chain->count && i < RISCV_TRACE_FRAMES; i++) {
        unsigned frame = i == 0 ? 0 : i + 1;
        LOG_ERR("     %2u: sp: %08x ra: %08x", i, chain->sp[frame], chain->pc[frame]);
    }
}

static void on_fault(int signal, siginfo_t *info, void *context)
{
    call_chain chain = {0};
    unsigned address = (unsigned)(uintptr_t)info->si_addr;
    (void)signal;
    (void)context;

    _Unwind_Backtrace(note_frame, &chain);
    if (strstr(CONFIG_SOC, "esp32c") != NULL) {
        dump_riscv(&chain, address);
    } else {
        dump_xtensa(&chain, address);
    }
    standin_fatal_error(0, "CPU exception");
}

void standin_catch_faults(void)
{
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, NULL);
}
