// Taking a batch's rows from the data set, and sharing work among a team.
#ifndef RUNTIME_SIMD_BATCH_H
#define RUNTIME_SIMD_BATCH_H

#include "runtime/simd/copy.h"
#include "runtime/step.h"

#include <limits.h>

enum { LINE_FLOATS = 16, NEAREST_PREFETCHED_ROW = 8 };

// Every member walks a kernel's loops, and does the tasks in its own run of them. Who does a task
// never changes its arithmetic, so the bits do not depend on the team's size.
typedef struct {
    long next, first, end;
} Share;

// `tasks` may be an estimate: the last member takes whatever is left.
INLINE Share share_of(const Team *team, long tasks) {
    long end = team->member + 1 == team->size ? LONG_MAX : tasks * (team->member + 1) / team->size;
    return (Share){0, tasks * team->member / team->size, end};
}

INLINE int is_my_task(Share *share) {
    long task = share->next++;
    return task >= share->first && task < share->end;
}

INLINE void wait_for_team(const Team *team) {
    if (team->size > 1)
        team->wait(team);
}

INLINE void exchange(const Team *team, float *values, size_t count) {
    if (team->sum_over_machines)
        team->sum_over_machines(values, count);
}

INLINE const float *batch_row(const Batch *batch, long row) {
    return batch->data + batch->order[row] * batch->stride;
}

// Copies rows `first` to `first` + LANES, from column `start` on.
INLINE void gather_strip(View to, const Batch *batch, long start, long first, long rows) {
    long units = to.channels * to.places;
    if (to.row != 1 || units == 1) {
        const Batch held = *batch; // or every copy might have changed it
        UNROLL(4)
        for (long row = first; row < lesser(first + LANES, rows); row++)
            copy_row_in(to, row, batch_row(&held, row) + start);
        return;
    }
    long run = to.channel == to.places * to.place ? units : to.places; // of evenly spaced units
    for (long unit = 0; unit < units; unit += run) {
        const float *sources[LANES];
        UNROLL(16)
        for (int lane = 0; lane < LANES; lane++)
            sources[lane] = batch_row(batch, lesser(first + lane, rows - 1)) + start + unit;
        copy_columns(view_unit(to, first, unit), to.place, sources, run);
    }
}

INLINE void gather_inputs(View to, const Batch *batch, long first, long rows) {
    gather_strip(to, batch, 0, first, rows);
}

INLINE void gather_weights(View to, const Batch *batch, long first, long rows) {
    gather_strip(to, batch, (long)batch->stride - 1, first, rows);
}

INLINE void gather_targets(View to, const Batch *batch, long start, long first, long rows) {
    if (batch->target_form == TARGETS_FULL)
        gather_strip(to, batch, start, first, rows);
    if (batch->target_form != TARGETS_CLASS)
        return;
    long units = to.channels * to.places, end = lesser(first + LANES, rows);
    if (to.places == 1 && to.row != 1 && units > 1) {
        for (long row = first; row < end; row++) {
            vec label = vec_splat(batch_row(batch, row)[start]);
            for (long unit = 0; unit < units; unit += LANES)
                vec_store(view_unit(to, row, unit), vec_if_equal(label, vec_count_from(unit),
                                                                 vec_splat(1.0f), vec_splat(0.0f)));
        }
        return;
    }
    if (to.row == 1 && units > 1)
        for (long unit = 0; unit < units; unit++)
            vec_store(view_unit(to, first, unit), vec_splat(0.0f));
    else
        for (long row = first; row < end; row++)
            for (long unit = 0; unit < units; unit++)
                *view_unit(to, row, unit) = 0.0f;
    UNROLL(4)
    for (long row = first; row < end; row++)
        *view_unit(to, row, (long)batch_row(batch, row)[start]) = 1.0f;
}

// Fetches the next batch's rows a few cache lines at a time, in the shadow of the arithmetic.
typedef struct {
    const Batch *batch;
    long row, end, column;
} Lookahead;

// A step of a few rows is over before memory answers, so those look several steps ahead.
INLINE long first_upcoming(const Batch *batch) {
    return batch->rows < NEAREST_PREFETCHED_ROW ? NEAREST_PREFETCHED_ROW : batch->rows;
}

// For the upcoming rows from `first` to `end`. With a team, each member fetches its own part.
INLINE Lookahead lookahead_start(const Batch *batch, long first, long end, const Team *team) {
    long member = team ? team->member : 0, members = team ? team->size : 1;
    long start = first_upcoming(batch) + first, count = end - first;
    return (Lookahead){
        batch, start + count * member / members,
        lesser(start + count * (member + 1) / members, batch->rows + batch->upcoming), 0};
}

INLINE void lookahead_advance(Lookahead *ahead, long lines) {
    for (; lines > 0 && ahead->row < ahead->end; lines--) {
        long last = (long)ahead->batch->stride - 1;
        PREFETCH(batch_row(ahead->batch, ahead->row) + lesser(ahead->column, last));
        if (ahead->column >= last) {
            ahead->row++;
            ahead->column = 0;
        } else {
            ahead->column += LINE_FLOATS;
        }
    }
}

// The same for a batch so small that it is fetched at once.
INLINE void prefetch_batch(const Batch *batch, long inputs) {
    long first = first_upcoming(batch);
    for (long row = first; row < batch->rows + lesser(first, batch->upcoming); row++) {
        for (long column = 0; column < inputs; column += LINE_FLOATS)
            PREFETCH(batch_row(batch, row) + column);
        PREFETCH(batch_row(batch, row) + batch->stride - 1);
    }
}

#endif
