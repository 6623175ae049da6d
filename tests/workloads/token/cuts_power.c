/* Ends the token's agent at the Nth step of its writing, where N is in the variable CUT_AT. */
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

static bool is_time(void)
{
    static int steps;

    return ++steps == atoi(getenv("CUT_AT"));
}

/* What has not been synced may be only half there. This also runs after the rename. */
int __wrap_fsync(int file)
{
    if (is_time()) {
        _exit(ftruncate(file, lseek(file, 0, SEEK_END) / 2) == 0 ? 9 : 8);
    }
    return 0;
}
