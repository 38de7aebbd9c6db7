#include "runtime/train/governor.h"

#include "runtime/support/clamp.h"

#include <math.h>

static const double window_seconds = 0.035, least_pause = 0.5, longest_pause = 8;
// At first, pages are still being mapped and the system has yet to spread the threads out.
static const double warming_seconds = 0.1;
// Threads that get less of a core each than this are taken to be competing for cores.
static const double healthy_share = 0.85;
// A trial this far behind is given up without waiting for its window to end.
static const double hopeless_share = 0.8;

Governor governor_start(int most) { return (Governor){.threads = most, .most = most}; }

// A win may be luck, or there may be more to gain, so the next trial follows at once.
static void end_trial(Governor *governor, double speed, double now) {
    bool better = speed > governor->former_speed;
    governor->growing = better == (governor->threads > governor->former_threads);
    if (!better)
        governor->threads = governor->former_threads;
    governor->former_threads = 0;
    governor->pause = better ? 0 : clamp(2 * governor->pause, least_pause, longest_pause);
    governor->next_trial = now + governor->pause;
}

static void start_trial(Governor *governor, double speed, double cores) {
    int threads = governor->threads;
    if (threads == 1 || (governor->growing && threads < governor->most))
        governor->threads = (int)fmin(2 * threads, governor->most);
    else if (cores < healthy_share * threads)
        governor->threads = (int)clamp(round(cores), 1, threads - 1);
    else
        governor->threads = threads / 2;
    governor->former_threads = threads;
    governor->former_speed = speed;
}

int governor_observe(Governor *governor, double rows, double seconds, double now,
                     double processor_now) {
    governor->rows += rows;
    governor->seconds += seconds;
    double speed = governor->rows / governor->seconds;
    bool started = governor->start > 0;
    bool hopeless = governor->former_threads && governor->seconds > window_seconds / 4 &&
                    speed < hopeless_share * governor->former_speed;
    if (started && !hopeless && governor->seconds < window_seconds)
        return governor->threads;
    if (!started)
        governor->next_trial = now + warming_seconds;
    else if (governor->former_threads)
        end_trial(governor, speed, now);
    else if (now >= governor->next_trial)
        start_trial(governor, speed,
                    (processor_now - governor->processor_start) / (now - governor->start));
    governor->rows = governor->seconds = 0;
    governor->start = now;
    governor->processor_start = processor_now;
    return governor->threads;
}
