// Copies between layouts. Every size but `rows` is a constant where these are called.
#ifndef RUNTIME_SIMD_COPY_H
#define RUNTIME_SIMD_COPY_H

#include "runtime/simd/simd.h"

// A tensor seen as rows of units: unit (c, p) of row r is at data + r * row + c * channel +
// p * place, where p counts the places of an image.
typedef struct {
    float *data;
    long channels, places;
    long row, channel, place;
} View;

INLINE View view_of(float *data, long channels, long places, long row, long channel, long place) {
    View view = {data, channels, places, row, channel, place};
    return view;
}

INLINE float *view_unit(View view, long row, long unit) {
    return view.data + row * view.row + unit / view.places * view.channel +
           unit % view.places * view.place;
}

INLINE int view_rows_are_contiguous(View view) {
    return (view.places == 1 || view.place == 1) &&
           (view.channels == 1 || view.channel == view.places);
}

// Reads and writes nothing beyond `count`: the last vector overlaps the one before.
INLINE void copy_floats(float *RESTRICT to, const float *RESTRICT from, long count) {
    if (count < LANES) {
        memcpy(to, from, (size_t)count * sizeof(float));
        return;
    }
    UNROLL(4)
    for (long i = 0; i + LANES < count; i += LANES)
        vec_store(to + i, vec_load(from + i));
    vec_store(to + count - LANES, vec_load(from + count - LANES));
}

INLINE void copy_row_in(View to, long row, const float *from) {
    if (view_rows_are_contiguous(to))
        copy_floats(view_unit(to, row, 0), from, to.channels * to.places);
    else
        for (long c = 0; c < to.channels; c++)
            for (long p = 0; p < to.places; p++)
                to.data[row * to.row + c * to.channel + p * to.place] = *from++;
}

// The values of a short row were often stored one at a time, and a wider load would have to wait
// for them. `volatile` keeps the C compiler from making one.
INLINE void copy_row_out(float *to, View from, long row) {
    volatile float *next = to;
    if (view_rows_are_contiguous(from) && from.channels * from.places >= LANES) {
        copy_floats(to, view_unit(from, row, 0), from.channels * from.places);
        return;
    }
    UNROLL(4)
    for (long c = 0; c < from.channels; c++)
        for (long p = 0; p < from.places; p++)
            *next++ = from.data[row * from.row + c * from.channel + p * from.place];
}

// Column c of LANES rows becomes the vector at to + c * stride. Nothing beyond `count` is read.
INLINE void copy_columns(float *RESTRICT to, long stride, const float *const rows[LANES],
                         long count) {
    for (long c = 0; count < 4 && c < count; c++)
        for (int lane = 0; lane < LANES; lane++)
            to[c * stride + lane] = rows[lane][c];
    for (long c = 0; count >= 4 && c < count; c += 4) {
        long first = count % 4 ? lesser(c, count - 4) : c;
        vec columns[4];
        vec_load_columns(columns, rows, first);
        UNROLL(4)
        for (int i = 0; i < 4; i++)
            vec_store(to + (first + i) * stride, columns[i]);
    }
}

// Transposes the LANES rows from `first` on, of a matrix of `height` rows and `width` columns.
INLINE void transpose_strip(float *RESTRICT to, long to_stride, const float *RESTRICT from,
                            long from_stride, long first, long height, long width) {
    const float *rows[LANES];
    UNROLL(16)
    for (int lane = 0; lane < LANES; lane++)
        rows[lane] =
            from + (height % LANES ? lesser(first + lane, height - 1) : first + lane) * from_stride;
    copy_columns(to, to_stride, rows, width);
}

#endif
