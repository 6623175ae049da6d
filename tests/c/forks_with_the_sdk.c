/* Prints what a parent and its child each draw from the pool, and from its reserve. */
#include <qrig/entropy.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

int main(void)
{
    uint64_t drawn, reserved;

    if (!qr_entropy_is_ready() || fork() < 0 ||
        qr_entropy_get_isr((uint8_t *)&reserved, sizeof reserved) != sizeof reserved ||
        qr_entropy_get((uint8_t *)&drawn, sizeof drawn) != QR_OK) {
        return 1;
    }
    wait(NULL);
    printf("%llx %llx\n", (unsigned long long)drawn, (unsigned long long)reserved);
    return 0;
}
