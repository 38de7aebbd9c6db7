// Cache lines that kernels ask for a few at a time, in the shadow of their arithmetic.
#ifndef RUNTIME_SIMD_FETCH_H
#define RUNTIME_SIMD_FETCH_H

#include "runtime/simd/batch.h"

enum { LINE_FLOATS = 16, NEAREST_PREFETCHED_ROW = 8 };

// The next batch's rows.
typedef struct {
    const Batch *batch;
    long row, end;            // those not yet begun
    const float *next, *stop; // the float last fetched, and the last one in its row
} Lookahead;

// A step of a few rows is over before memory answers, so those look several steps ahead.
INLINE long first_upcoming(const Batch *batch) {
    return batch->rows < NEAREST_PREFETCHED_ROW ? NEAREST_PREFETCHED_ROW : batch->rows;
}

// For the upcoming rows from `first` to `end` out of `rows`. With a team, each member takes that
// fraction of its own share of them.
INLINE Lookahead lookahead_start(const Batch *batch, long first, long end, long rows,
                                 const Team *team) {
    long start = team ? part_first(team, rows) : 0;
    long own = team ? part_end(team, rows) - start : rows;
    start += first_upcoming(batch);
    first = start + own * first / rows;
    end = lesser(start + own * end / rows, batch->rows + batch->upcoming);
    // A new page holds up the core until its address is translated, and translations overlap only
    // if they are asked for together.
    for (long row = first; row < end; row++) {
        PREFETCH(batch_row(batch, row));
        PREFETCH(batch_row(batch, row) + batch->stride - 1);
    }
    return (Lookahead){batch, first, end, batch->data, batch->data};
}

INLINE void lookahead_advance(Lookahead *ahead, long lines) {
    for (; lines > 0; lines--) {
        if (ahead->stop - ahead->next > LINE_FLOATS) {
            ahead->next += LINE_FLOATS;
        } else if (ahead->next < ahead->stop) {
            ahead->next = ahead->stop;
        } else if (ahead->row < ahead->end) {
            ahead->next = batch_row(ahead->batch, ahead->row++);
            ahead->stop = ahead->next + ahead->batch->stride - 1;
        }
        PREFETCH(ahead->next);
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

typedef struct {
    const float *start;
    long floats;
} Span;

// The member's part of some buffers, which it will write after the others have read them.
typedef struct {
    const Span *span, *end; // those not yet begun
    const Team *team;
    long next, stop; // what is left of the one in hand
} Claims;

INLINE Claims claims_start(const Span *spans, long count, const Team *team) {
    return (Claims){spans, spans + (team->size > 1 ? count : 0), team, 0, 0};
}

INLINE void prefetch_to_write(const float *address) {
#ifdef __x86_64__ // the builtin would need one more -m flag
    __asm__ volatile("prefetchw (%0)" : : "r"(address));
#else
    __builtin_prefetch(address, 1);
#endif
}

INLINE void claims_advance(Claims *claims, long lines) {
    for (; lines > 0; lines--, claims->next += LINE_FLOATS) {
        if (claims->next >= claims->stop) {
            if (claims->span == claims->end)
                return;
            long floats = claims->span++->floats;
            claims->next = part_first(claims->team, floats);
            claims->stop = part_end(claims->team, floats);
        }
        prefetch_to_write(claims->span[-1].start + claims->next);
    }
}

#endif
