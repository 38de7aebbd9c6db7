// Threads that work in step are slower than fewer would be once other programs take their cores, or
// where their cores share no cache. Results do not depend on the count, so a run can try another at
// any time, and keep the faster.
#ifndef RUNTIME_TRAIN_GOVERNOR_H
#define RUNTIME_TRAIN_GOVERNOR_H

typedef struct {
    int threads, most;

    // The window that is being measured.
    double rows, seconds;
    double start, processor_start;

    int former_threads; // 0 unless `threads` is on trial
    double former_speed;
    bool growing; // the last trial spoke for more threads
    double pause, next_trial;
} Governor;

Governor governor_start(int most); // of two or more

// Takes a stretch's rows and seconds, and the wall and processor clocks at its end. Returns the
// number of threads for the next.
int governor_observe(Governor *governor, double rows, double seconds, double now,
                     double processor_now);

#endif
