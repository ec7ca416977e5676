#include "probes/mpi/messages.h"

#include "tracker/tracker.h"

enum { PEER_AT = 3, EXCHANGE_SOURCE_AT = 8, IN_PLACE_SOURCE_AT = 5, MESSAGE_AT = 3 };
enum { HARMLESS_CANCELS = 8 }; /* within what the balance allows for messages in flight */

static struct probe *probe;
static struct probe_metric *metric;
static bool is_void;
static THREAD_LOCAL unsigned calls_counted, matched_receives;

void messages_start(void)
{
    probe = memslope_probe_register(PROBE_MESSAGES, NULL);
    metric = memslope_probe_metric(probe, PROBE_MESSAGES, UNIT_COUNT);
}

void messages_open(bool is_serial)
{
    memslope_probe_set_serial(metric, is_serial);
    memslope_probe_set_state(probe, PROBE_WATCHING, NULL);
}

static int has_peer(const struct wrapped_call *call, size_t at)
{
    return (int)call->arguments[at] != abi_no_rank();
}

static ALWAYS_INLINE word transfer(const struct wrapped_call *call, size_t request_at, int change)
{
    const unsigned before = calls_counted;
    const word result = request_at ? creates(call, REQUEST, request_at) : wrapped_call_make(call);

    if ((int)result != 0 || (wrapped_call_has_tool(call) && calls_counted != before))
        return result;
    calls_counted++;
    memslope_probe_add(metric, change);
    return result;
}

word sends(const struct wrapped_call *call, enum handle_kind kind, size_t at)
{
    (void)kind;
    return transfer(call, at, has_peer(call, PEER_AT));
}

word receives(const struct wrapped_call *call, enum handle_kind kind, size_t at)
{
    (void)kind;
    return transfer(call, at, -has_peer(call, PEER_AT));
}

word receives_matched(const struct wrapped_call *call, enum handle_kind kind, size_t at)
{
    const void *place = (void *)call->arguments[MESSAGE_AT];

    (void)kind;
    if (!place)
        return transfer(call, at, 0);

    const word message = abi_read_handle(MESSAGE, place);
    const unsigned before = matched_receives;
    const word result = transfer(call, at, abi_needs_release(MESSAGE, message) ? -1 : 0);
    if (matched_receives++ == before || !wrapped_call_has_tool(call))
        counters_note_if_released(MESSAGE, message, place);
    return result;
}

word exchanges(const struct wrapped_call *call, enum handle_kind kind, size_t at)
{
    (void)kind;
    return transfer(call, at, has_peer(call, PEER_AT) - has_peer(call, EXCHANGE_SOURCE_AT));
}

word exchanges_in_place(const struct wrapped_call *call, enum handle_kind kind, size_t at)
{
    (void)kind;
    return transfer(call, at, has_peer(call, PEER_AT) - has_peer(call, IN_PLACE_SOURCE_AT));
}

static void void_balance(const char *reason)
{
    if (!LOAD(is_void)) {
        STORE(is_void, true);
        memslope_probe_set_state(probe, PROBE_OFF, reason);
    }
}

word prepares(const struct wrapped_call *call, enum handle_kind kind, size_t at)
{
    void_balance("the program has persistent requests");
    return creates(call, kind, at);
}

word cancels(const struct wrapped_call *call, enum handle_kind kind, size_t at)
{
    static unsigned count;

    (void)kind, (void)at;
    if (__atomic_add_fetch(&count, 1, __ATOMIC_RELAXED) > HARMLESS_CANCELS)
        void_balance("the program cancels requests");
    return wrapped_call_make(call);
}
