#include "model/verdict.h"

#include <stddef.h>

const char *const verdict_words[] = {
    "flat", "bounded", "inconclusive", "growing", "failed", "skipped", "", NULL};
const char *const shape_words[] = {"", "linear", "steps", "accelerating", NULL};
const char *const rss_cause_words[] = {"",       "heap",        "mapped", "fragmentation",
                                       "arenas", "first_touch", NULL};
const char *const course_words[] = {"",        "level",      "settled",  "dying",       "sawtooth",
                                    "slight",  "given_back", "one_time", "first_touch", "warm_up",
                                    "excused", "ended",      NULL};
const char *const outcome_words[] = {
    "", "same", "better", "inconclusive", "worse", "none", "recorded", "refused", NULL};

enum status verdict_status(enum verdict verdict)
{
    static const enum status statuses[] = {
        [VERDICT_FLAT] = STATUS_PASS,
        [VERDICT_BOUNDED] = STATUS_PASS,
        [VERDICT_INCONCLUSIVE] = STATUS_INCONCLUSIVE,
        [VERDICT_GROWING] = STATUS_GROWTH,
        [VERDICT_FAILED] = STATUS_FAILED,
        [VERDICT_SKIPPED] = STATUS_SKIPPED,
    };

    return statuses[verdict];
}
