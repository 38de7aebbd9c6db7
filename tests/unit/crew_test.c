#include "runtime/run/crew.h"

#include "tests/support/sandbox.h"

#include <float.h>
#include <sched.h>
#include <stdatomic.h>

enum { MOST_MEMBERS = 8, ROUNDS = 300 };

typedef struct {
    int size, rounds[MOST_MEMBERS];
    atomic_int stragglers, flushed;
} Tally;

static bool flushes_denormals(void) {
    volatile float smallest = FLT_MIN, half = smallest / 2;
    return half == 0;
}

static void march(void *context, const Team *team) {
    Tally *tally = context;
    tally->flushed += flushes_denormals();
    for (int round = 1; round <= ROUNDS && team->size > 1; round++) {
        tally->rounds[team->member] = round;
        team->wait(team);
        for (int i = 0; i < team->size; i++)
            tally->stragglers += tally->rounds[i] != round;
        team->wait(team);
    }
}

static void lead(Crew *crew, void *context) {
    Tally *tally = context;
    tally->size = crew_size(crew);
    crew_run(crew, march, tally);
}

static int size_for(int requested, int useful) {
    Tally tally = {0};
    crew_lead((CrewRequest){requested, useful, ONE_MACHINE}, lead, &tally);
    cr_assert(eq(int, tally.stragglers, 0));
    cr_assert(eq(int, tally.flushed, tally.size));
    cr_assert(flushes_denormals() == false);
    return tally.size;
}

Test(crew, keeps_step_and_flushes_denormals_on_every_thread) {
    for (int size = 1; size <= MOST_MEMBERS; size++)
        cr_assert(eq(int, size_for(size, 2), size));
}

Test(crew, stays_on_one_thread_where_more_cannot_pay) {
    cr_assert(eq(int, size_for(8, 1), 1));
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    cr_assert(sched_setaffinity(0, sizeof one, &one) == 0);
    cr_assert(eq(int, size_for(0, 8), 1));
}
