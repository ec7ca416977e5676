#include "sweep/schedule.h"

#include "support/map.h"

static bool overlap(struct texts a, struct texts b)
{
    FOR_EACH (text, a)
        if (texts_contain(b, *text))
            return true;
    return false;
}

static bool is_ready(const struct turn *turn)
{
    FOR_EACH (earlier, turn->after)
        if ((*earlier)->state <= TURN_RUNNING)
            return false;
    return turn->state == TURN_WAITING;
}

/* CTest lists what fixtures imply among the dependencies. One that was left out is none. */
static void link_turns(const struct schedule *schedule)
{
    struct map by_name = {0};

    FOR_EACH (turn, *schedule)
        map_put(&by_name, map_mix_text(0, turn->test->name), turn);
    FOR_EACH (turn, *schedule) {
        FOR_EACH (name, turn->test->after) {
            struct turn *earlier = map_get(&by_name, map_mix_text(0, *name));
            if (!earlier || earlier == turn)
                continue;
            *LIST_PUSH(turn->after) = earlier;
            earlier->is_awaited |= turn->test->cleans_up.count == 0;
        }
    }
    map_free(&by_name, NULL);
}

/* By a rehearsal, which leaves every turn waiting again. */
static int check_order(const struct schedule *schedule)
{
    const struct turn *stuck = NULL;

    for (bool advanced = true; advanced;) {
        advanced = false;
        FOR_EACH (turn, *schedule) {
            if (is_ready(turn)) {
                turn->state = TURN_PASSED;
                advanced = true;
            }
        }
    }
    FOR_EACH (turn, *schedule) {
        stuck = !stuck && turn->state == TURN_WAITING ? turn : stuck;
        turn->state = TURN_WAITING;
    }
    return stuck ? error_set("the test %s can never start: its DEPENDS lead round in a circle",
                             stuck->test->name)
                 : 0;
}

int schedule_make(struct schedule *schedule, struct suite suite, double jobs)
{
    *schedule = (struct schedule){.jobs = jobs};
    FOR_EACH (test, suite)
        *LIST_PUSH(*schedule) =
            (struct turn){test, .processors = test->runs_alone ? jobs : fmax(1, test->processors)};
    link_turns(schedule);
    return check_order(schedule);
}

struct turn *schedule_next(const struct schedule *schedule)
{
    struct texts held = {0};
    double busy = 0;

    FOR_EACH (turn, *schedule) {
        if (turn->state == TURN_RUNNING) {
            busy += turn->processors;
            texts_add_all(&held, turn->test->locks);
        }
    }
    FOR_EACH (turn, *schedule)
        if (is_ready(turn) && (busy == 0 || busy + turn->processors <= schedule->jobs) &&
            !overlap(turn->test->locks, held))
            return turn;
    return NULL;
}

const struct turn *schedule_failed_setup(const struct turn *turn)
{
    FOR_EACH (earlier, turn->after)
        if ((*earlier)->state == TURN_FAILED &&
            overlap((*earlier)->test->sets_up, turn->test->needs))
            return *earlier;
    return NULL;
}

bool schedule_owes_cleanup(const struct schedule *schedule, const struct turn *turn)
{
    const struct texts fixtures = turn->test->cleans_up;

    FOR_EACH (other, *schedule)
        if (fixtures.count > 0 && other->has_run &&
            (overlap(fixtures, other->test->sets_up) || overlap(fixtures, other->test->needs)))
            return true;
    return false;
}
