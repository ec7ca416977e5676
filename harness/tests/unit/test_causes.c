#include "unit.h"

#include "baseline/compare.h"
#include "baseline/document.h"
#include "baseline/platform.h"
#include "support/json.h"

/* In these tests, ' stands for ". */
/* clang-format off */
#define GROWS(metric, slope) "'" #metric "': {'verdict': 'growing', 'slope': " #slope "}"
#define FLAT(metric)         "'" #metric "': {'verdict': 'flat'}"
#define IN(function, slope)  "{'metric': 'heap', 'function': '" #function "', 'slope': " #slope "}"
#define UNDER(metric, library, entry, slope, more)                                                 \
    "{'metric': '" #metric "', 'library': '" #library "', 'entry': '" #entry "', 'slope': " #slope more "}"
#define LIB(library, entry, slope)  UNDER(heap, library, entry, slope, "")
#define POOL(library, entry, slope) UNDER(heap, library, entry, slope, ", 'pool': true")
#define ENTRY(version, metrics, causes)                                                            \
    "{'libraries': {'mpich': '" #version "'}, 'iterations': 9, 'metrics': {" metrics "}, 'causes': [" causes "]}"
#define HEAP(slope, causes) ENTRY(1, GROWS(heap, slope), causes)

static const struct {
    const char *name, *recorded, *measured;
    enum outcome outcome;
    size_t new_causes;
} cases[] = {
    {"a small new leak", HEAP(8000, IN(known, 8000)), HEAP(8001, IN(known, 8000) "," IN(fresh, 1)), OUTCOME_WORSE, 1},
    {"in place of the known", HEAP(8000, IN(known, 8000)), HEAP(8000, IN(fresh, 8000)), OUTCOME_WORSE, 1},
    {"a small known one gets steeper", HEAP(8100, IN(a, 8000) "," IN(b, 100)),
     HEAP(8200, IN(a, 8000) "," IN(b, 200)), OUTCOME_WORSE, 0},
    {"one of two is fixed", HEAP(200, IN(a, 100) "," IN(b, 100)), HEAP(100, IN(a, 100)), OUTCOME_BETTER, 0},
    {"a stripped program", HEAP(80, IN(known, 80)), HEAP(80, "{'metric': 'heap', 'slope': 80}"), OUTCOME_SAME, 0},
    {"an entry without causes", HEAP(8000, ""), HEAP(8000, IN(fresh, 8000)), OUTCOME_SAME, 0},
    {"a run without stacks", HEAP(8000, IN(known, 8000)), HEAP(8000, ""), OUTCOME_SAME, 0},
    {"another library", HEAP(6600, LIB(hdf5, H5Dread, 6600)), HEAP(6600, LIB(libmine, step, 6600)), OUTCOME_WORSE, 1},
    {"another call", HEAP(64, LIB(libmine, open, 64)), HEAP(64, LIB(libmine, read, 64)), OUTCOME_WORSE, 1},
    {"a call that an upgrade renumbers", HEAP(64, LIB(hdf5, H5Oget_info2, 64)),
     HEAP(64, LIB(hdf5, H5Oget_info3, 64)), OUTCOME_SAME, 0},
    {"a pool under another call", HEAP(900, POOL(libmine, send, 900)),
     HEAP(900, POOL(libmine, send, 300) "," POOL(libmine, reduce, 600)), OUTCOME_SAME, 0},
    {"a pool under a call with a known leak", HEAP(300, POOL(libmine, send, 100) "," LIB(libmine, open, 200)),
     HEAP(300, LIB(libmine, open, 300)), OUTCOME_SAME, 0},
    {"free lists under another call", HEAP(900, LIB(hdf5, H5Dwrite, 900)), HEAP(900, LIB(hdf5, H5Dopen, 900)),
     OUTCOME_SAME, 0},
    {"a pool's list of its blocks", HEAP(900, POOL(libmine, send, 900)),
     HEAP(900, POOL(libmine, send, 900) "," POOL(libmine, reduce, 0.05)), OUTCOME_SAME, 0},
    {"a leak beside a pool", HEAP(900, POOL(libmine, send, 900)),
     HEAP(916, POOL(libmine, send, 900) "," LIB(libmine, reduce, 16)), OUTCOME_WORSE, 1},
    {"a leak after the pool is fixed", HEAP(900, POOL(libmine, send, 900)), HEAP(16, LIB(libmine, reduce, 16)),
     OUTCOME_WORSE, 1},
    {"a leak for a fixed one, beside a pool", HEAP(900, POOL(libmine, send, 500) "," LIB(libmine, open, 400)),
     HEAP(900, POOL(libmine, send, 500) "," LIB(libmine, read, 400)), OUTCOME_WORSE, 1},
    {"small steps beside a steady leak", HEAP(900, LIB(libmine, open, 900)),
     HEAP(901, LIB(libmine, open, 900) "," POOL(libmine, read, 1)), OUTCOME_WORSE, 1},
    {"another build keeps it in shared memory", HEAP(900, POOL(mpi, MPI_Issend, 900)),
     ENTRY(2, FLAT(heap) "," GROWS(shared, 800), UNDER(shared, mpi, MPI_Recv, 800, "")), OUTCOME_SAME, 0},
    {"the same build does not", HEAP(900, POOL(mpi, MPI_Issend, 900)),
     ENTRY(1, FLAT(heap) "," GROWS(shared, 800), UNDER(shared, mpi, MPI_Recv, 800, "")), OUTCOME_WORSE, 1},
    {"nor is it moved if the heap keeps it too", HEAP(900, POOL(mpi, MPI_Issend, 900)),
     ENTRY(2, GROWS(heap, 900) "," GROWS(shared, 80),
           POOL(mpi, MPI_Issend, 900) "," UNDER(shared, mpi, MPI_Recv, 80, "")), OUTCOME_WORSE, 1},
    {"nor if another library has it", HEAP(900, POOL(mpi, MPI_Issend, 900)),
     ENTRY(2, FLAT(heap) "," GROWS(shared, 800), UNDER(shared, libmine, map, 800, "")), OUTCOME_WORSE, 1},
};
/* clang-format on */

static json_t *document_of(const char *entry)
{
    const char *text = pool_printf("{'format': 2, 'entries': [%s]}", entry);

    return json_keep(json_loads(pool_keep(text_replace_all(text, "'", "\"")), 0, NULL));
}

static struct entries entries_of(json_t *document)
{
    struct entries entries;

    ck_assert_msg(baseline_document_read(document, &entries) == 0, "%s", error_message());
    return entries;
}

static struct entry *measured_as(const char *text)
{
    struct entry *entry = entries_of(document_of(text)).items;

    FOR_EACH (cause, entry->causes) {
        cause->is_certain = true;
        cause->least_slope = cause->slope;
    }
    return entry;
}

START_TEST(growth_is_known_or_new_by_its_cause)
{
    const struct comparison *comparison = baseline_compare(
        entries_of(document_of(cases[_i].recorded)).items, measured_as(cases[_i].measured));

    ck_assert_msg(comparison->outcome == cases[_i].outcome &&
                      comparison->new_causes.count == cases[_i].new_causes,
                  "%s: %s, with %zu new", cases[_i].name, outcome_words[comparison->outcome],
                  comparison->new_causes.count);
}
END_TEST

/* Entries share and split as releases come to agree and differ, in any order of recording. */
START_TEST(every_version_is_judged_by_what_it_last_recorded)
{
    enum { VERSIONS = 6 };
    uint64_t seed = 1 + (uint64_t)_i;
    json_t *document = baseline_document_new(false);
    struct entry *latest[VERSIONS] = {0};

    for (int round = 0; round < 40; round++) {
        const int version = (int)unit_random(&seed, VERSIONS), slope = 100 << unit_random(&seed, 3);
        latest[version] = measured_as(pool_printf(
            "{'libraries': {'hdf5': '1.%d'}, 'iterations': 9, 'metrics': {'heap': {'verdict': "
            "'growing', 'slope': %d}}, 'causes': [{'metric': 'heap', 'function': 'f', 'slope': "
            "%d}]}",
            version, slope, slope));
        baseline_document_put(document, entries_of(document), latest[version]);
        document = json_keep(json_loads(baseline_document_text(document), 0, NULL));

        const struct entries entries = entries_of(document);
        size_t recorded = 0;
        for (int i = 0; i < VERSIONS; i++) {
            if (!latest[i])
                continue;

            const struct comparison *comparison =
                baseline_compare(platform_choose_entry(entries, &latest[i]->platform), latest[i]);
            ck_assert(comparison->outcome == OUTCOME_SAME && comparison->match == MATCH_EXACT);
            recorded++;
        }
        ck_assert_uint_eq(entries.count, recorded);
    }
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, growth_is_known_or_new_by_its_cause, 0, (int)COUNT_OF(cases));
    tcase_add_loop_test(tests, every_version_is_judged_by_what_it_last_recorded, 0, 8);
}
