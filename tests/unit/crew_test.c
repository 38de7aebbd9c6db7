#include "runtime/run/crew.h"

#include "runtime/run/portions.h"
#include "runtime/train/governor.h"
#include "tests/support/sandbox.h"

#include <float.h>
#include <math.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/resource.h>

constexpr int MOST_MEMBERS = 8;
constexpr int ROUNDS = 300;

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
    Tally tally = {};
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

static void lead_changing_teams(Crew *crew, void *) {
    for (int job = 0; job < 12; job++) {
        Tally tally = {};
        crew_employ(crew, 1 + job * 3 % 4);
        crew_run(crew, march, &tally);
        cr_assert(tally.flushed == 1 + job * 3 % 4 && tally.stragglers == 0);
    }
}

Test(crew, gives_each_job_to_the_members_it_employs) {
    crew_lead((CrewRequest){4, 4, ONE_MACHINE}, lead_changing_teams, nullptr);
}

static void note_switches(void *context, const Team *team) {
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    ((long *)context)[team->member] = usage.ru_nvcsw;
}

static void lead_half_the_crew(Crew *crew, void *) {
    long before[4], after[4];
    crew_run(crew, note_switches, before);
    crew_employ(crew, 2);
    for (int job = 0; job < 50; job++)
        crew_run(crew, march, &(Tally){});
    crew_employ(crew, 4);
    crew_run(crew, note_switches, after);
    cr_assert(lt(long, after[3] - before[3], 20), "an idle member was woken again and again");
}

Test(crew, lets_the_other_members_sleep) {
    crew_lead((CrewRequest){4, 4, ONE_MACHINE}, lead_half_the_crew, nullptr);
}

// The speed of a team whose members go at these speeds, once its portions have had time to settle.
static double portioned_speed(const double *speeds, int size, long tasks) {
    Portion members[MOST_MEMBERS + 1] = {};
    Portions portions = {members, .count = size};
    double total = 0;
    for (int round = -ROUNDS / 10; round < ROUNDS; round++) {
        double seconds[MOST_MEMBERS], longest = 0;
        for (int i = 0; i < size; i++) {
            Team team = {i, size, .first_shift = members[i].shift,
                         .end_shift = members[i + 1].shift};
            seconds[i] = (double)(part_end(&team, tasks) - part_first(&team, tasks)) / speeds[i];
            longest = fmax(longest, seconds[i]);
        }
        for (int i = 0; i < size; i++)
            count_wait(&members[i].waits, seconds[i], longest - seconds[i]);
        portions_observe(&portions, longest);
        total += round >= 0 ? longest : 0;
    }
    return (double)tasks * ROUNDS / total;
}

Test(crew, gives_slower_cores_less_of_the_work) {
    const double speeds[MOST_MEMBERS] = {1, 0.6, 1, 1, 0.6, 0.6, 1, 0.8};
    double sum = speeds[0];
    for (int size = 2; size <= MOST_MEMBERS; size++) {
        sum += speeds[size - 1];
        double speed = portioned_speed(speeds, size, 1000);
        cr_assert(speed > 0.96 * sum, "%g of %g on %d cores", speed, sum, size);
    }
}

Test(crew, loses_little_by_trying_to_even_out_a_few_tasks) {
    const double speeds[MOST_MEMBERS] = {1, 1, 1, 1, 1, 1, 1, 1};
    for (int size = 2; size <= MOST_MEMBERS; size++)
        for (int tasks = size; tasks < 5 * size; tasks++) {
            double even = tasks / ceil((double)tasks / size);
            cr_assert(portioned_speed(speeds, size, tasks) > 0.98 * even, "%d tasks on %d cores",
                      tasks, size);
        }
}

// Ten simulated minutes of a machine that lends this many cores. Returns the mean speed, where a
// thread with a core of its own does 1, and threads that lack one hold each other up.
static double governed_speed(Governor *governor, double *now, double *used, int cores) {
    double rows = 0, start = *now;
    for (int stretch = 0; stretch < 30000; stretch++) {
        double speed = governor->threads <= cores ? governor->threads : cores / 4.0;
        rows += speed * 0.02;
        *now += 0.02;
        *used += 0.02 * (governor->threads <= cores ? governor->threads : cores);
        governor_observe(governor, speed * 0.02, 0.02, *now, *used);
    }
    return rows / (*now - start);
}

Test(crew, shrinks_on_a_busy_machine_and_grows_back) {
    Governor governor = governor_start(16);
    double now = 0, used = 0;
    const int cores[] = {16, 12, 5, 1, 16};
    for (int i = 0; i < COUNT_OF(cores); i++) {
        double speed = governed_speed(&governor, &now, &used, cores[i]);
        cr_assert(speed > 0.95 * cores[i], "%g on %d cores", speed, cores[i]);
    }
}

// Every thread has a core, but only `near` of the cores share a cache.
static double speed_on_distant_cores(int near, double seconds) {
    Governor governor = governor_start(16);
    double rows = 0, used = 0;
    for (int stretch = 1; stretch * 0.02 <= seconds; stretch++) {
        double speed =
            governor.threads <= near ? governor.threads : near * near / (double)governor.threads;
        rows += speed * 0.02;
        used += 0.02 * governor.threads;
        governor_observe(&governor, speed * 0.02, 0.02, stretch * 0.02, used);
    }
    return rows / seconds;
}

Test(crew, finds_the_fastest_count_when_no_core_is_busy) {
    for (int near = 1; near <= 16; near *= 2)
        cr_assert(speed_on_distant_cores(near, 60) > 0.97 * near, "%d near cores", near);
    cr_assert(speed_on_distant_cores(8, 1) > 0.9 * 8, "a short run finds it soon enough");
    cr_assert(speed_on_distant_cores(16, 1) > 0.97 * 16, "and loses little by looking");
}

// Time spent on one thread, or on the disk, makes a team look as if it lacked cores.
Test(crew, grows_back_though_its_threads_are_often_idle) {
    Governor governor = governor_start(16);
    governor.threads = 4;
    double used = 0, rows = 0;
    for (int stretch = 1; stretch <= 3000; stretch++) {
        used += 0.02 * 0.7 * governor.threads;
        rows += governor.threads;
        governor_observe(&governor, 0.02 * governor.threads, 0.02, stretch * 0.02, used);
    }
    cr_assert(gt(dbl, rows / 3000, 15));
}

Test(crew, a_brief_stall_does_not_keep_threads_idle) {
    for (int stall_end = 1; stall_end < 50; stall_end++) {
        Governor governor = governor_start(2);
        int alone = 0;
        for (int stretch = 1; stretch <= 60; stretch++) {
            bool stalled = governor.threads == 2 && stretch <= stall_end && stretch > stall_end - 3;
            alone += governor.threads == 1;
            governor_observe(&governor, stalled ? 0.01 : 0.02 * governor.threads, 0.02,
                             stretch * 0.02, stretch * 0.04);
        }
        cr_assert(alone <= 8, "%d stretches on one thread, for a stall at %d", alone, stall_end);
    }
}

Test(crew, stays_on_one_thread_where_more_cannot_pay) {
    cr_assert(eq(int, size_for(8, 1), 1));
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    cr_assert(sched_setaffinity(0, sizeof one, &one) == 0);
    cr_assert(eq(int, size_for(0, 8), 1));
}
