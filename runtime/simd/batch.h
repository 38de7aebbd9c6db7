// Taking a batch's rows from the data set, and sharing work among a team.
#ifndef RUNTIME_SIMD_BATCH_H
#define RUNTIME_SIMD_BATCH_H

#include "runtime/simd/copy.h"
#include "runtime/step.h"

#include <limits.h>

// Every member walks a kernel's loops, and does the tasks whose middles lie in its own stretch of
// the work. Who does a task never changes its arithmetic, so the bits do not depend on the team.
typedef struct {
    long first, end;
} Share;

// `work` may be an estimate: the last member takes whatever is left.
INLINE Share share_of(const Team *team, long work) {
    return (Share){part_first(team, work),
                   team->member + 1 == team->size ? LONG_MAX : part_end(team, work)};
}

INLINE int is_mine(Share share, long middle) { return middle >= share.first && middle < share.end; }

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

// A batch with `count` entries in its order. A short one repeats its last row, and keeps its
// `rows`.
INLINE const Batch *fill_batch(const Batch *batch, Batch *filled, uint32_t *order, long count) {
    if (__builtin_expect(batch->rows == count, 1))
        return batch;
    for (long row = 0; row < count; row++)
        order[row] = batch->order[lesser(row, batch->rows - 1)];
    *filled = *batch;
    filled->order = order;
    filled->upcoming = 0;
    return filled;
}

// Tiles run past the end of a short batch, so the rest point at some row too.
INLINE void point_at_rows(const float **pointers, long count, const Batch *batch, long rows) {
    const Batch held = *batch; // or every store might have changed it
    UNROLL(4)
    for (long row = 0; row < rows; row++)
        pointers[row] = batch_row(&held, row);
    for (long row = rows; row < count; row++)
        pointers[row] = held.data;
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

INLINE void gather_shares(View to, const Batch *batch, long first, long rows) {
    (void)rows;
    vec_store(view_unit(to, first, 0),
              vec_if_within(batch->rows - first, vec_splat(batch->row_share), vec_splat(0.0f)));
}

INLINE vec one_hot(vec labels, vec units) {
    return vec_if_equal(labels, units, vec_splat(1.0f), vec_splat(0.0f));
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
                vec_store(view_unit(to, row, unit), one_hot(label, vec_count_from(unit)));
        }
        return;
    }
    if (to.row == 1 && units > 1 && units <= LANES) { // so few are sooner compared than scattered
        vec labels = vec_splat(0.0f);
        UNROLL(16)
        for (int count = LANES; count > 0; count--) {
            const float *row = batch_row(batch, lesser(first + count, rows) - 1);
            labels = vec_if_within(count, vec_splat(row[start]), labels);
        }
        for (long unit = 0; unit < units; unit++)
            vec_store(view_unit(to, first, unit), one_hot(labels, vec_splat((float)unit)));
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

#endif
