/* What a user's code gets in place of the C library's allocator and exit, and its random bytes.
 * CMakeLists.txt renames the calls. */
#include <errno.h>
#include <string.h>

#include "driver.h"
#include "heap.h"
#include "qrig/benchmark.h"
#include "qrig/entropy.h"

enum { USUAL_ALIGNMENT = 2 * sizeof(void *), MOST_PADDED = 32 };

/* Blocks that are aligned more strictly than the heap's, and where each really starts. */
static struct {
    void *block, *start;
} padded[MOST_PADDED];
static unsigned padded_count;

void *qr_own_malloc(size_t size)
{
    return qr_heap_alloc(size);
}

void *qr_own_calloc(size_t count, size_t size)
{
    size_t total = size != 0 && count > SIZE_MAX / size ? SIZE_MAX : count * size;
    void *block = qr_heap_alloc(total);

    return block == NULL ? NULL : memset(block, 0, total);
}

void *qr_own_realloc(void *block, size_t size)
{
    return qr_heap_realloc(block, size);
}

void *qr_own_aligned_alloc(size_t alignment, size_t size)
{
    if (alignment <= USUAL_ALIGNMENT) {
        return qr_heap_alloc(size);
    }
    bool has_room = padded_count < MOST_PADDED && size < SIZE_MAX - alignment;
    void *start = qr_heap_alloc(has_room ? size + alignment - USUAL_ALIGNMENT : SIZE_MAX);
    if (start == NULL) {
        return NULL;
    }
    padded[padded_count].start = start;
    return padded[padded_count++].block =
               (void *)(((uintptr_t)start + alignment - 1) & ~(uintptr_t)(alignment - 1));
}

int qr_own_posix_memalign(void **block, size_t alignment, size_t size)
{
    return (*block = qr_own_aligned_alloc(alignment, size)) == NULL ? ENOMEM : 0;
}

char *qr_own_strdup(const char *text)
{
    char *copy = qr_heap_alloc(strlen(text) + 1);

    return copy == NULL ? NULL : strcpy(copy, text);
}

void qr_own_free(void *block)
{
    for (unsigned i = 0; i < padded_count; i++) {
        if (padded[i].block == block) {
            block = padded[i].start;
            padded[i] = padded[--padded_count];
            break;
        }
    }
    qr_heap_free(block);
}

void qr_own_exit(int status)
{
    (void)status;
    longjmp(qr_on_exit, 1);
}

void benchmark_random(void *out, size_t length)
{
    qr_entropy_get_best_effort(out, length);
}

/* Weak, since a user's folder may bring a generator of its own. */
__attribute__((weak)) int randombytes(uint8_t *out, size_t length)
{
    benchmark_random(out, length);
    return 0;
}

__attribute__((weak)) int PQCLEAN_randombytes(uint8_t *out, size_t length)
{
    benchmark_random(out, length);
    return 0;
}

int qr_wolfssl_random(unsigned char *out, unsigned length)
{
    benchmark_random(out, length);
    return 0;
}

typedef void any_function(void);

void qr_keep_stand_ins(void)
{
    static any_function *const all[] = {
        (any_function *)qr_own_malloc,     (any_function *)qr_own_calloc,
        (any_function *)qr_own_realloc,    (any_function *)qr_own_posix_memalign,
        (any_function *)qr_own_strdup,     (any_function *)qr_own_free,
        (any_function *)qr_own_exit,       (any_function *)benchmark_random,
        (any_function *)randombytes,       (any_function *)PQCLEAN_randombytes,
        (any_function *)qr_wolfssl_random, (any_function *)qr_own_aligned_alloc,
    };

    __asm__ volatile("" : : "r"(all));
}
