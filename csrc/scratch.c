/* The scratch memory of one call, so that a kernel checks once and frees once. */

/* Windows has neither posix_memalign nor aligned_alloc. Padding a plain malloc would be portable,
 * but would hide a short overrun from AddressSanitizer. */
#ifdef _WIN32
#include <malloc.h>
#define allocate_aligned(block, size) (*(block) = _aligned_malloc(size, 64))
#define free_aligned _aligned_free
#else
#define allocate_aligned(block, size) (posix_memalign(block, 64, size) == 0)
#define free_aligned free
#endif

/* A dozen allocations would take as long as one short query. A sanitizer must see each, though. */
#ifdef __SANITIZE_ADDRESS__
#define SLAB 0
#else
#define SLAB 32768
#endif

typedef struct {
    void *blocks[32];
    int count;
    bool failed;
    char *slab; /* a block that small requests share, from its end */
    size_t room;
} scratch;

FUNCTION void *allocate(scratch *memory, size_t size)
{
    void *block = NULL;
    assert(memory->count < COUNT(memory->blocks));
    memory->failed |= !allocate_aligned(&block, size);
    return memory->blocks[memory->count++] = block;
}

FUNCTION void *reserve(scratch *memory, int64_t count, size_t each)
{
    size_t size = (size_t)MAX(count, 1) * each, padded = (size + 63) / 64 * 64;
    if (size > SLAB / 4)
        return allocate(memory, size);
    if (padded > memory->room) {
        memory->slab = allocate(memory, SLAB);
        memory->room = memory->slab ? SLAB : 0;
    }
    return memory->slab ? memory->slab + (memory->room -= padded) : NULL;
}

/* Free it all, and give the kernel's return value. */
FUNCTION int release(scratch *memory)
{
    while (memory->count)
        free_aligned(memory->blocks[--memory->count]);
    return memory->failed;
}
