#include "runtime/run/crew.h"

#include "runtime/run/cores.h"
#include "runtime/run/portions.h"
#include "runtime/support/clamp.h"
#include "runtime/support/clock.h"
#include "runtime/support/memory.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

#ifdef _OPENMP
#include <omp.h>
#endif

// A member spins for as long as it has just worked, within these seconds. That covers an uneven
// share of the work: a virtual core that sleeps is slow to wake, and may wake with a cold cache.
constexpr double SHORTEST_SPIN = 0.0002;
constexpr double LONGEST_SPIN = 0.004;
constexpr int SPINS_PER_LOOK_AT_CLOCK = 128;
constexpr int CACHE_LINE = 64;

// A posting is the count of jobs so far times this, plus the size of the team that is to do it.
constexpr int POSTING_UNIT = 1 << 16;

// What one thread keeps to itself.
typedef struct {
    Crew *crew;
    double working_since;
    Waits waits;      // its portion's, counted here because portions share cache lines
    bool shares_core; // with the member that last woke it
} Member;

// A number that members wait to see change.
typedef struct {
    atomic_uint value;
    atomic_int sleepers;
    pthread_cond_t changed;
} Signal;

// Arrivals go to another cache line than the one that waiting members watch.
struct Crew {
    alignas(CACHE_LINE) atomic_int arrived;
    int wakers_core; // under the lock
    pthread_mutex_t lock;
    void (*job)(void *context, const Team *team); // null sends the others home
    void *context;

    alignas(CACHE_LINE) Signal round; // of the barrier
    Signal posting;
    Signal growth; // of the team, which is all that wakes the members who are not in it
    bool has_core_each;
    int size;
    Team leader;
    Portions portions;
};

#if defined(__x86_64__)
constexpr int FLUSH_DENORMALS = 0x8040; // FTZ and DAZ
static uint64_t float_mode(void) { return __builtin_ia32_stmxcsr(); }
static void set_float_mode(uint64_t mode) { __builtin_ia32_ldmxcsr((unsigned)mode); }
static void relax(void) { __builtin_ia32_pause(); }
#elif defined(__aarch64__)
constexpr int FLUSH_DENORMALS = 1 << 24; // FZ
static uint64_t float_mode(void) {
    uint64_t mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
}
static void set_float_mode(uint64_t mode) { __asm__ volatile("msr fpcr, %0" : : "r"(mode)); }
static void relax(void) { __asm__ volatile("isb"); }
#else
constexpr int FLUSH_DENORMALS = 0;
static uint64_t float_mode(void) { return 0; }
static void set_float_mode(uint64_t) {}
static void relax(void) {}
#endif

static bool spin_past(Signal *signal, unsigned seen, double deadline) {
    do {
        for (int i = 0; i < SPINS_PER_LOOK_AT_CLOCK; i++) {
            if (atomic_load_explicit(&signal->value, memory_order_acquire) != seen)
                return true;
            relax();
        }
    } while (seconds_now() < deadline);
    return false;
}

// Sleeping yields the core, and lets the system move a member that is kept waiting onto it.
static void sleep_past(Member *member, Signal *signal, unsigned seen) {
    Crew *crew = member->crew;
    pthread_mutex_lock(&crew->lock);
    signal->sleepers++;
    while (signal->value == seen)
        pthread_cond_wait(&signal->changed, &crew->lock);
    signal->sleepers--;
    member->shares_core = crew->wakers_core == sched_getcpu();
    pthread_mutex_unlock(&crew->lock);
}

// To spin on a shared core would only hold up the member that is awaited.
static void wait_past(Member *member, Signal *signal, unsigned seen, double since, double worked) {
    bool spins = member->crew->has_core_each && !member->shares_core;
    if (!spins || !spin_past(signal, seen, since + clamp(worked, SHORTEST_SPIN, LONGEST_SPIN)))
        sleep_past(member, signal, seen);
}

static void announce(Crew *crew, Signal *signal, unsigned value) {
    signal->value = value;
    if (!signal->sleepers)
        return;
    pthread_mutex_lock(&crew->lock); // a sleeper that was counted is then waiting
    crew->wakers_core = sched_getcpu();
    pthread_mutex_unlock(&crew->lock);
    pthread_cond_broadcast(&signal->changed);
}

static void wait_for_all(const Team *team) {
    Member *member = team->shared;
    Crew *crew = member->crew;
    unsigned round = crew->round.value;
    if (++crew->arrived == team->size) {
        atomic_store_explicit(&crew->arrived, 0, memory_order_relaxed);
        announce(crew, &crew->round, round + 1);
        member->working_since = seconds_now();
        return;
    }
    double arrival = seconds_now(), worked = arrival - member->working_since;
    wait_past(member, &crew->round, round, arrival, worked);
    member->working_since = seconds_now();
    count_wait(&member->waits, worked, member->working_since - arrival);
}

static void do_job(const Crew *crew, const Team *team) {
    uint64_t mode = float_mode();
    set_float_mode(mode | FLUSH_DENORMALS);
    crew->job(crew->context, team);
    set_float_mode(mode);
}

static void take_part(Crew *crew, Team team) {
    Member *member = team.shared;
    Portion *portion = &crew->portions.members[team.member];
    team.first_shift = portion->shift;
    team.end_shift = portion[1].shift;
    member->working_since = seconds_now();
    member->waits = portion->waits;
    do_job(crew, &team);
    portion->waits = member->waits; // before the last barrier, after which the leader reads them
    wait_for_all(&team);
}

static void post(Crew *crew, void (*job)(void *context, const Team *team), void *context) {
    crew->job = job;
    crew->context = context;
    if (crew->leader.size == 1)
        return;
    unsigned last = crew->posting.value, size = crew->leader.size;
    announce(crew, &crew->posting, (last / POSTING_UNIT + 1) * POSTING_UNIT + size);
    if (size > last % POSTING_UNIT)
        announce(crew, &crew->growth, crew->growth.value + 1);
}

void crew_run(Crew *crew, void (*job)(void *context, const Team *team), void *context) {
    post(crew, job, context);
    if (crew->leader.size == 1) {
        do_job(crew, &crew->leader);
        return;
    }
    double start = seconds_now();
    take_part(crew, crew->leader);
    portions_observe(&crew->portions, seconds_now() - start);
}

int crew_size(const Crew *crew) { return crew->size; }

void crew_employ(Crew *crew, int members) {
    if (members != crew->leader.size)
        portions_start(&crew->portions, members);
    crew->leader.size = members;
}

static void follow(Crew *crew, Team team) {
    for (;;) {
        unsigned growths = crew->growth.value, posting = crew->posting.value;
        team.size = (int)(posting % POSTING_UNIT);
        if (team.member >= team.size) {
            sleep_past(team.shared, &crew->growth, growths);
            continue;
        }
        if (!crew->job)
            return;
        take_part(crew, team);
        wait_past(team.shared, &crew->posting, posting, seconds_now(), 0);
    }
}

static void serve(Crew *crew, Team team, void (*lead)(Crew *crew, void *context), void *context) {
    team.shared = &(Member){.crew = crew};
    if (team.member > 0) {
        follow(crew, team);
        return;
    }
    crew->leader = team;
    crew->size = team.size;
    crew->portions = (Portions){allocate(team.size + 1, sizeof(Portion)), .count = team.size};
    lead(crew, context);
    crew_employ(crew, crew->size);
    free(crew->portions.members);
    post(crew, nullptr, nullptr);
}

void crew_lead(CrewRequest request, void (*lead)(Crew *crew, void *context), void *context) {
    Crew crew = {.lock = PTHREAD_MUTEX_INITIALIZER,
                 .round.changed = PTHREAD_COND_INITIALIZER,
                 .posting.changed = PTHREAD_COND_INITIALIZER,
                 .growth.changed = PTHREAD_COND_INITIALIZER};
    Team team = {.size = 1, .wait = wait_for_all};
    if (request.machines.count > 1)
        team.sum_over_machines = machines_sum_floats;
    int cores = request.useful > 1 ? usable_cores(request.machines.on_this_host) : 1;
    int size = request.useful < cores ? request.useful : cores;
    if (request.requested && request.useful > 1)
        size = request.requested;
#ifdef _OPENMP
    if (!request.requested && size > omp_get_max_threads())
        size = omp_get_max_threads();
    crew.has_core_each = size <= cores;
    if (size > 1) {
#pragma omp parallel num_threads(size) firstprivate(team)
        {
            team.member = omp_get_thread_num();
            team.size = omp_get_num_threads();
            serve(&crew, team, lead, context);
        }
        return;
    }
#else
    (void)size;
#endif
    serve(&crew, team, lead, context);
}
