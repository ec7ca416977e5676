/* Built twice: linked to the program, and as its plugin. Each variable has a slope of its own. */
#include <stddef.h>
#include <stdint.h>

#define JOIN_NOW(role, name) role##_##name
#define JOIN(role, name)     JOIN_NOW(role, name)
#define OWN(name)            JOIN(ROLE, name)

int OWN(exported);
_Thread_local int OWN(per_thread);
static volatile int twin;
static volatile struct {
    int32_t falling, level;
    int64_t wide;
    size_t size;
} OWN(table);

void OWN(step)(void)
{
    OWN(exported) += 2;
    OWN(per_thread) += 1;
    twin += 3;
    OWN(table).falling -= 1;
    OWN(table).wide += INT64_C(1) << 33;
    OWN(table).size += 5;
}
