#include "runtime/run/portions.h"

#include "runtime/step.h"

#include <string.h>

constexpr double WINDOW_SECONDS = 0.005;
constexpr double LEAST_SPEED = 0.25; // that a member is credited with, where an even part is 1
constexpr double LEAST_BUSY = 0.5;   // so a part at most doubles in one change

// Of the team's time. Work that changes hands takes its cache lines along, so less is left alone.
constexpr double NOTABLE_WASTE = 0.025;

void portions_start(Portions *portions, int count) {
    *portions = (Portions){portions->members, .count = count};
    memset(portions->members, 0, (count + 1) * sizeof *portions->members);
}

// The part that a member did, over the time that it took.
static double speed_of(const Portions *portions, const Portion *member) {
    double part = 1 + (double)(member[1].former_shift - member->former_shift) / EVEN_PART;
    return fmax(part / fmax(1 - member->waits.spare / portions->seconds, LEAST_BUSY), LEAST_SPEED);
}

static void follow_speeds(Portions *portions) {
    Portion *members = portions->members;
    double total = 0, before = 0;
    for (int i = 0; i < portions->count; i++)
        members[i].former_shift = members[i].shift;
    for (int i = 0; i < portions->count; i++)
        total += speed_of(portions, &members[i]);
    for (int i = 0; i < portions->count; i++) {
        members[i].shift = (int)lround((before / total * portions->count - i) * EVEN_PART);
        before += speed_of(portions, &members[i]);
    }
}

// Tasks come whole, so a change may do harm. It is then undone, and not tried again until the
// waits show that the cores have changed.
static void adjust(Portions *portions, Waits mean) {
    double waste = mean.all / portions->seconds, rise = waste - portions->former_waste;
    if (portions->state == PORTIONS_STUCK && fabs(rise) <= NOTABLE_WASTE)
        return;
    if (portions->state == PORTIONS_ON_TRIAL && rise > NOTABLE_WASTE) {
        for (int i = 0; i < portions->count; i++)
            portions->members[i].shift = portions->members[i].former_shift;
        portions->state = PORTIONS_STUCK;
        return;
    }
    portions->former_waste = waste;
    bool uneven = mean.spare > NOTABLE_WASTE * portions->seconds;
    portions->state = uneven ? PORTIONS_ON_TRIAL : PORTIONS_SETTLED;
    if (uneven)
        follow_speeds(portions);
}

void portions_observe(Portions *portions, double job_seconds) {
    portions->seconds += job_seconds;
    if (portions->seconds < WINDOW_SECONDS)
        return;
    Portion *members = portions->members;
    Waits mean = {};
    for (int i = 0; i < portions->count; i++) {
        mean.all += members[i].waits.all / portions->count;
        mean.spare += members[i].waits.spare / portions->count;
    }
    adjust(portions, mean);
    for (int i = 0; i < portions->count; i++)
        members[i].waits = (Waits){};
    portions->seconds = 0;
}
