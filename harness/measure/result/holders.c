#include "measure/result/holders.h"

#include "analysis/holders/fates.h"
#include "analysis/sites/stack_set.h"
#include "measure/launch/looks.h"
#include "measure/result/frames.h"
#include "support/map.h"
#include "support/units.h"
#include "symbols/symbols.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_HOLDERS = 3 };

/* An old pointer, or a local that has the newest block, holds a few blocks by chance. */
enum { FEW_BLOCKS = 2 };
static const double SMALL_SHARE = 0.05, LEAST_SHARE = 0.005;

/* A cache is listed if it has this share of the heap's rise, or this many bytes. */
static const double LEAST_CACHE_SHARE = 0.02, NOTABLE_CACHE = 1e6;

/* What one holder gained between two looks. */
struct gain {
    struct result_holder holder;
    struct look_amount amount;
    const struct look_entry *heaviest;
};

struct tally {
    struct symbols *symbols;
    const struct stack_record *stacks;
    const struct look *latest;
    bool is_repeated;
    struct look_amount lost;
    LIST_OF(struct gain *);
    struct map by_name;
};

static void name_local(struct result_holder *holder, const struct trace *trace)
{
    const struct frame *frame = trace->frames[trace->count - 1];

    holder->function = frame->function;
    holder->module = frame->module ? frame->module->name : NULL;
    if (!frame->function)
        holder->offset = pool_printf("0x%" PRIx64, frame->offset);
}

/* The stack is as struct look_names says. */
static void name_python_variable(struct result_holder *holder, const struct trace *names)
{
    if (names->count != 3 || names->frames[0]->kind != FRAME_SCRIPT || !names->frames[2]->module)
        return;

    const struct module *module = names->frames[0]->module;
    holder->language = "python";
    holder->symbol = names->frames[0]->function;
    holder->function = names->frames[1]->function;
    holder->module = module->name;
    holder->file = module->path;
    holder->package = module->package;
    /* A module that has no file is given by its name, and only __main__ is then the user's. */
    holder->in_script = module->is_program &&
                        (strpbrk(module->path, "./<") || strcmp(module->path, "__main__") == 0);
    holder->container = holder->in_script ? names->frames[2]->module->package : NULL;
}

static struct result_holder holder_of(const struct tally *tally, const struct look_entry *entry)
{
    static const enum holder_kind kinds[ROOT_KINDS] = {
        [ROOT_VARIABLE] = HOLDER_VARIABLE,  [ROOT_THREAD_LOCAL] = HOLDER_THREAD_LOCAL,
        [ROOT_LOCAL] = HOLDER_LOCAL,        [ROOT_MAPPING] = HOLDER_MAPPING,
        [ROOT_THREAD] = HOLDER_THREAD,      [ROOT_SHARED] = HOLDER_SHARED,
        [ROOT_OTHERS] = HOLDER_MANY,        [ROOT_PYTHON] = HOLDER_VARIABLE,
        [ROOT_PYTHON_LOCAL] = HOLDER_LOCAL, [ROOT_COLLECTOR] = HOLDER_COLLECTOR};
    const struct stack *place = look_stack(tally->stacks, entry->held.place);
    struct result_holder holder = {.kind = kinds[entry->held.root_kind]};

    if (!place || place->frame_count == 0)
        return holder;
    if (root_is_pythons(entry->held.root_kind)) {
        const struct trace names = symbols_trace(tally->symbols, place, TRACE_MODULES);
        name_python_variable(&holder, &names);
        free(names.frames);
    } else if (holder.kind == HOLDER_VARIABLE) {
        const struct variable variable = symbols_variable(tally->symbols, place->frames[0]);
        holder.symbol = pool_keep(variable.name);
        holder.module = variable.module ? variable.module->name : NULL;
        holder.package = variable.module ? variable.module->package : NULL;
        holder.offset = pool_printf("0x%" PRIx64, variable.offset);
        holder.put_back = tally->is_repeated && variable.module && variable.module->is_program;
    } else {
        const struct trace trace = symbols_trace(tally->symbols, place, TRACE_FUNCTIONS);
        name_local(&holder, &trace);
        free(trace.frames);
    }
    return holder;
}

static struct gain *gain_of(struct tally *tally, const struct look_entry *entry)
{
    const struct result_holder holder = holder_of(tally, entry);
    const uint64_t key = map_mix_text(
        map_mix_text(map_mix_text(map_mix(0, holder.kind), holder.module), holder.function),
        holder.language ? holder.symbol : holder.offset);
    struct gain *gain = map_get(&tally->by_name, key);

    if (!gain) {
        gain = *LIST_PUSH(*tally) = POOL_NEW(struct gain, .holder = holder);
        map_put(&tally->by_name, key, gain);
    }
    return gain;
}

/*
 * A look comes at the end of a pass of main. A variable that then holds this stack's newest block
 * held the older ones too, until it was put back. NULL if there is none.
 */
static struct gain *find_former_holder(struct tally *tally, const struct stack *stack)
{
    const struct look_entries entries = look_entries_of(tally->latest, tally->stacks, stack);

    FOR_EACH (entry, entries)
        if (entry->kind == LOOK_ENTRY_HELD && gain_of(tally, entry)->holder.put_back)
            return gain_of(tally, entry);
    return NULL;
}

static void count_look(struct tally *tally, const struct site *site, const struct look *look,
                       int sign)
{
    for (size_t i = 0; i < site->stack_count; i++) {
        const struct look_entries entries =
            look_entries_of(look, tally->stacks, site->stacks[i].stack);
        struct gain *former = find_former_holder(tally, site->stacks[i].stack);

        FOR_EACH (entry, entries) {
            if (entry->kind != LOOK_ENTRY_HELD && entry->kind != LOOK_ENTRY_LOST)
                continue;

            struct gain *gain = entry->kind == LOOK_ENTRY_HELD ? gain_of(tally, entry) : former;
            struct look_amount *amount = gain ? &gain->amount : &tally->lost;
            amount->bytes += sign * entry->amount.bytes;
            amount->blocks += sign * entry->amount.blocks;
            if (entry->kind == LOOK_ENTRY_HELD && sign > 0 &&
                (!gain->heaviest || entry->amount.bytes > gain->heaviest->amount.bytes))
                gain->heaviest = entry;
        }
    }
}

static double total_gain(const struct tally *tally)
{
    double total = fmax(0, (double)tally->lost.bytes);

    FOR_EACH (gain, *tally)
        total += fmax(0, (double)(*gain)->amount.bytes);
    return total;
}

static void drop_if_by_chance(struct look_amount *amount, double total)
{
    if (amount->blocks <= FEW_BLOCKS && (double)amount->bytes < SMALL_SHARE * total)
        amount->bytes = 0;
}

static int largest_first(const void *left, const void *right)
{
    const struct gain *a = *(struct gain *const *)left, *b = *(struct gain *const *)right;
    return (a->amount.bytes < b->amount.bytes) - (a->amount.bytes > b->amount.bytes);
}

/* Where a block was allocated. In a stripped library, the nearest function that has a name. */
static void add_block(struct result_frames *path, const struct tally *tally, uint32_t number)
{
    const struct stack *stack = look_stack(tally->stacks, number);

    if (!stack || stack->frame_count == 0)
        return;

    const struct trace trace = symbols_trace(tally->symbols, stack, TRACE_LINES);
    const size_t first = blame_trace(&trace).first;
    const struct frame *frame = trace.frames[first < trace.count ? first : 0];
    for (size_t i = first; i < trace.count && !frame->function; i++)
        if (trace.frames[i]->function && trace.frames[i]->module == frame->module)
            frame = trace.frames[i];

    const struct result_frame block = frames_frame_of(frame);
    if (path->count == 0 || !frames_are_equal(&block, &path->items[path->count - 1]))
        *LIST_PUSH(*path) = block;
    free(trace.frames);
}

/* By the clock, start-up and tear-down change a stack too. So it must rise again, and late. */
static bool keeps_rising(const struct stack_record *record, const struct stack *stack)
{
    const struct movement late = stack_movement(record, stack, WARM_UP);
    size_t rises = 0;

    for (size_t i = 0; i < stack->change_count; i++)
        rises += stack->changes[i].level > (i > 0 ? stack->changes[i - 1].level : stack->before);
    return rises > 1 && (late.net > 0 || late.setback > 0);
}

/* From a Python variable it starts at the table that grows, whose line stores the objects. */
static void add_path(struct result_holder *holder, const struct tally *tally,
                     const struct look_entry *entry)
{
    for (size_t i = 0; i < entry->held.path_length; i++) {
        const struct stack *stack = look_stack(tally->stacks, entry->held.path[i]);
        if (!holder->language || holder->path.count > 0 ||
            (stack && keeps_rising(tally->stacks, stack)))
            add_block(&holder->path, tally, entry->held.path[i]);
    }
}

static void add_shares(struct result_site *site, struct tally *tally)
{
    const double with_chance = total_gain(tally);

    drop_if_by_chance(&tally->lost, with_chance);
    FOR_EACH (gain, *tally)
        drop_if_by_chance(&(*gain)->amount, tally->lost.bytes > 0 ? with_chance : 0);
    if (tally->count > 0)
        qsort(tally->items, tally->count, sizeof(struct gain *), largest_first);

    const double total = total_gain(tally);
    if (total == 0)
        return;
    site->lost = known(round_measured(site->slope * fmax(0, (double)tally->lost.bytes) / total));
    for (size_t i = 0; i < tally->count && i < MOST_HOLDERS; i++) {
        const struct gain *gain = tally->items[i];
        struct result_holder holder = gain->holder;

        holder.share = round_measured((double)gain->amount.bytes / total);
        if (holder.share <= 0 || (i > 0 && holder.share < LEAST_SHARE))
            break;
        add_path(&holder, tally, gain->heaviest);
        *LIST_PUSH(site->holders) = holder;
    }
}

/* The difference cancels what was lost or kept once. It is nothing if the site grew at other times.
 */
static void add_to_site(struct result_site *into, const struct site *site, struct symbols *symbols,
                        const struct look_record *looks, bool is_repeated)
{
    struct tally tally = {symbols, symbols_selected(symbols), &looks->later, is_repeated,
                          .lost = {0}};

    count_look(&tally, site, &looks->later, 1);
    count_look(&tally, site, &looks->earlier, -1);
    if (total_gain(&tally) == 0)
        count_look(&tally, site, &looks->earlier, 1);
    add_shares(into, &tally);
    map_free(&tally.by_name, NULL);
}

void holders_add_to_sites(struct result_sites *added, const struct site_list *sites,
                          struct attribution *attribution, const struct rank *rank)
{
    if (sites->count == 0 || strcmp(sites->items[0].stacks[0].stack->metric, "heap") != 0)
        return;

    struct look_record looks = looks_read(rank);
    for (size_t i = 0; i < sites->count; i++)
        add_to_site(&added->items[added->count - sites->count + i], &sites->items[i],
                    attribution_symbols(attribution), &looks, rank->is_repeated);
    look_record_free(&looks);
}

static void note_failures(struct texts *notes, const struct launch *launch)
{
    static const char *const reasons[LOOK_OUTCOMES] = {
        [LOOK_REFUSED] = ("ptrace was refused, as by Yama, a container's seccomp profile, or a "
                          "program that is not dumpable"),
        [LOOK_DEBUGGED] = "a debugger or another tracer is attached to the program",
        [LOOK_UNSUPPORTED] = "that works only on x86-64",
        [LOOK_OUT_OF_TIME] = "it hit its cap on time, which is half of --budget",
        [LOOK_OUT_OF_ROOM] = "it hit its cap on memory, as the heap has too many blocks",
        [LOOK_DISTURBED] = "the program could not be stopped, or had no descriptor to spare"};
    unsigned failures = 0;
    bool has_earlier = true;

    for (const struct rank *rank = launch->ranks; rank < launch->ranks + launch->rank_count;
         rank++) {
        failures |= rank->looks.failures;
        has_earlier &= !rank->looks.failures || rank->looks.last > 0;
    }
    if (failures)
        texts_add(notes, "The search for what holds the memory %s: %s. %s",
                  has_earlier ? "was given up" : "could not be made",
                  reasons[__builtin_ctz(failures)],
                  has_earlier ? "The holders are those of earlier in the loop."
                              : "The verdict rests on the series alone.");
}

static int fullest_first(const void *left, const void *right)
{
    const struct result_cache *a = left, *b = right;
    return (a->retained < b->retained) - (a->retained > b->retained);
}

static struct result_cache cache_of(const struct rank *rank, enum cache_id id, bool exceeded)
{
    const struct cache_finding *found = &rank->looks.caches[id];
    const struct look_cache *state = exceeded ? &found->beyond : &found->state;
    const struct cache_spec *spec = cache_spec_of(id);
    const double limit = (double)state->limit;

    return (struct result_cache){.name = spec->name,
                                 .library = library_of_cache(id)->name,
                                 .each_for = spec->each_for,
                                 .setting = spec->setting,
                                 .rank = rank->number,
                                 .count = (int)state->count,
                                 .retained = (double)(exceeded ? found->beyond_bytes : found->gain),
                                 .used = (double)state->used,
                                 .limit = spec->most > 0 ? fmin(spec->most, limit) : limit,
                                 .full = exceeded || state->used_in_full > state->used / 2,
                                 .exceeded = exceeded};
}

/* On the rank where it has the most. One that is past its limit matters only if the heap grows. */
static void add_cache(struct result *result, const struct launch *launch, enum cache_id id,
                      bool exceeded)
{
    const struct result_metric *heap = result_metric(result, "heap");
    struct result_cache most = {0};

    for (const struct rank *rank = launch->ranks; rank < launch->ranks + launch->rank_count;
         rank++) {
        const struct result_cache cache = rank->looks.caches ? cache_of(rank, id, exceeded) : most;
        if (cache.count > 0 && cache.retained > most.retained)
            most = cache;
    }
    if (most.count == 0 || (exceeded && !metric_grows(heap)))
        return;
    if (most.retained >= LEAST_CACHE_SHARE * heap->retained ||
        (!exceeded && most.retained >= NOTABLE_CACHE))
        *LIST_PUSH(result->caches) = most;
}

static void note_early_end(struct result *result)
{
    double all = 0, lost = 0;

    FOR_EACH (site, result->sites) {
        all += site->lost.known ? site->slope : 0;
        lost += site->lost.value;
    }
    if (result->search.ended_by == LIMIT_LOST && lost < (1 - SMALL_SHARE) * all)
        texts_add(&result->notes, "The search ended early, since blocks are being lost. The growth "
                                  "that is held may yet stop: --iterations runs longer.");
}

void result_add_looks(struct result *result, const struct measurement *measurement)
{
    const struct launch *launch = measurement_worst_launch(measurement);

    note_failures(&result->notes, launch);
    note_early_end(result);
    for (enum cache_id id = 1; id < CACHES; id++) {
        add_cache(result, launch, id, false);
        add_cache(result, launch, id, true);
    }
    if (result->caches.count > 1)
        qsort(result->caches.items, result->caches.count, sizeof *result->caches.items,
              fullest_first);
}
