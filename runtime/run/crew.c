#include "runtime/run/crew.h"

#include "runtime/run/cores.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <time.h>

#ifdef _OPENMP
#include <omp.h>
#endif

// Long enough to cover an uneven share of a step, and short beside a scheduler's time slice.
enum { SPIN_NANOSECONDS = 200000, SPINS_PER_LOOK_AT_CLOCK = 128, CACHE_LINE = 64 };

// Arrivals go to another cache line than the one that waiting members watch.
struct Crew {
    _Alignas(CACHE_LINE) atomic_int arrived;
    pthread_mutex_t lock;
    pthread_cond_t released;

    _Alignas(CACHE_LINE) atomic_uint round;
    atomic_int sleepers;
    bool has_core_each;
    Team leader;
    void (*job)(void *context, const Team *team); // NULL sends the others home
    void *context;
};

#if defined(__x86_64__)
enum { FLUSH_DENORMALS = 0x8040 }; // FTZ and DAZ
static uint64_t float_mode(void) { return __builtin_ia32_stmxcsr(); }
static void set_float_mode(uint64_t mode) { __builtin_ia32_ldmxcsr((unsigned)mode); }
static void relax(void) { __builtin_ia32_pause(); }
#elif defined(__aarch64__)
enum { FLUSH_DENORMALS = 1 << 24 }; // FZ
static uint64_t float_mode(void) {
    uint64_t mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
}
static void set_float_mode(uint64_t mode) { __asm__ volatile("msr fpcr, %0" : : "r"(mode)); }
static void relax(void) { __asm__ volatile("isb"); }
#else
enum { FLUSH_DENORMALS = 0 };
static uint64_t float_mode(void) { return 0; }
static void set_float_mode(uint64_t mode) { (void)mode; }
static void relax(void) {}
#endif

static bool spin_past(Crew *crew, unsigned round) {
    for (int64_t deadline = 0;;) {
        for (int i = 0; i < SPINS_PER_LOOK_AT_CLOCK; i++) {
            if (atomic_load_explicit(&crew->round, memory_order_acquire) != round)
                return true;
            relax();
        }
        struct timespec clock;
        clock_gettime(CLOCK_MONOTONIC, &clock);
        int64_t now = clock.tv_sec * INT64_C(1000000000) + clock.tv_nsec;
        if (deadline == 0)
            deadline = now + SPIN_NANOSECONDS;
        else if (now > deadline)
            return false;
    }
}

// Sleeping yields the core, and lets the system move a member that is kept waiting onto it.
static void sleep_past(Crew *crew, unsigned round) {
    pthread_mutex_lock(&crew->lock);
    crew->sleepers++;
    while (crew->round == round)
        pthread_cond_wait(&crew->released, &crew->lock);
    crew->sleepers--;
    pthread_mutex_unlock(&crew->lock);
}

static void wait_for_all(const Team *team) {
    Crew *crew = team->shared;
    unsigned round = crew->round;
    if (++crew->arrived < team->size) {
        if (!crew->has_core_each || !spin_past(crew, round))
            sleep_past(crew, round);
        return;
    }
    atomic_store_explicit(&crew->arrived, 0, memory_order_relaxed);
    crew->round = round + 1;
    if (crew->sleepers) {
        pthread_mutex_lock(&crew->lock);
        pthread_mutex_unlock(&crew->lock); // a sleeper that was counted is now waiting
        pthread_cond_broadcast(&crew->released);
    }
}

// One member's part in the leader's next job. False if there is none.
static bool take_part(Crew *crew, const Team *team) {
    if (team->size > 1)
        wait_for_all(team);
    if (!crew->job)
        return false;
    uint64_t mode = float_mode();
    set_float_mode(mode | FLUSH_DENORMALS);
    crew->job(crew->context, team);
    set_float_mode(mode);
    if (team->size > 1)
        wait_for_all(team);
    return true;
}

void crew_run(Crew *crew, void (*job)(void *context, const Team *team), void *context) {
    crew->job = job;
    crew->context = context;
    take_part(crew, &crew->leader);
}

int crew_size(const Crew *crew) { return crew->leader.size; }

static void serve(Team team, void (*lead)(Crew *crew, void *context), void *context) {
    Crew *crew = team.shared;
    if (team.member == 0) {
        crew->leader = team;
        lead(crew, context);
        crew_run(crew, NULL, NULL);
        return;
    }
    while (take_part(crew, &team))
        continue;
}

void crew_lead(CrewRequest request, void (*lead)(Crew *crew, void *context), void *context) {
    Crew crew = {.lock = PTHREAD_MUTEX_INITIALIZER, .released = PTHREAD_COND_INITIALIZER};
    Team team = {.size = 1, .wait = wait_for_all, .shared = &crew};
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
            serve(team, lead, context);
        }
        return;
    }
#else
    (void)size;
#endif
    serve(team, lead, context);
}
