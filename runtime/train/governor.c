#include "runtime/train/governor.h"

#include <math.h>
#include <stdbool.h>

static const double window_seconds = 0.08, least_pause = 1, longest_pause = 8;
// Threads that get less of a core each than this are taken to be competing for cores.
static const double healthy_share = 0.85;

Governor governor_start(int most) {
    return (Governor){.threads = most, .most = most, .pause = least_pause};
}

static void end_trial(Governor *governor, double speed, double now) {
    bool better = speed > governor->former_speed;
    if (!better)
        governor->threads = governor->former_threads;
    governor->former_threads = 0;
    governor->pause = better ? least_pause : fmin(2 * governor->pause, longest_pause);
    governor->next_trial = now + governor->pause;
}

static void consider_trial(Governor *governor, double speed, double cores) {
    int threads = governor->threads;
    bool starved = threads > 1 && cores < healthy_share * threads;
    governor->threads = starved ? (int)fmax(1, fmin(threads - 1, round(cores))) : governor->most;
    governor->former_threads = governor->threads == threads ? 0 : threads;
    governor->former_speed = speed;
}

int governor_observe(Governor *governor, double rows, double seconds, double now,
                     double processor_now) {
    governor->rows += rows;
    governor->seconds += seconds;
    bool started = governor->start > 0;
    if (started && governor->seconds < window_seconds)
        return governor->threads;
    double speed = governor->rows / governor->seconds;
    if (governor->former_threads)
        end_trial(governor, speed, now);
    else if (started && now >= governor->next_trial)
        consider_trial(governor, speed,
                       (processor_now - governor->processor_start) / (now - governor->start));
    governor->rows = governor->seconds = 0;
    governor->start = now;
    governor->processor_start = processor_now;
    return governor->threads;
}
