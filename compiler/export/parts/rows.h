// From the caller's raw rows to the units that the network sees.

typedef struct {
    const Input *inputs;
    unsigned char *refused; // set for each row that has an undeclared gap or category
    int seed;               // the output to differentiate
    const float *targets, *class_weights;
    int first_row;
    float row_share;
    uint32_t dropout_key;
} Batch;

// Floats are judged by their bits, which a host program's -ffast-math cannot argue with.
INLINE uint32_t magnitude_bits(float x) {
    uint32_t word;
    memcpy(&word, &x, sizeof word);
    return word & 0x7fffffffu;
}
INLINE int is_number(float x) { return magnitude_bits(x) < 0x7f800000u; }
INLINE int is_gap(float x) { return magnitude_bits(x) > 0x7f800000u; }

INLINE void fill_with_nan(float *values, long count) {
    const uint32_t nan = 0x7fc00000u;
    for (long i = 0; i < count; i++)
        memcpy(values + i, &nan, sizeof nan);
}

// The offset is split in two, since one float would lose what a year or a count varies by.
INLINE float scale_input(Input raw, long column) {
    long entry = column / SCALED_TOGETHER;
    return (float)(raw - name_offsets[entry]) * name_factors[entry] + name_residues[entry];
}

#define ENCODES_VECTORS (LANES > 1 && !HAS_DOUBLE_INPUTS && !HAS_RULES)

#if HAS_RULES
// Sets the column's units, or returns 0 if the network does not accept the value.
INLINE int encode_column(View to, long row, long unit, Input raw, long column) {
    const struct name_rule *rule = &name_rules[column];
    if (rule->categories == 0) {
        float scaled = scale_input(raw, column);
        *view_unit(to, row, unit) = is_number(scaled) ? scaled : rule->filling;
        return is_number(scaled) || (rule->fills && is_gap(scaled));
    }
    for (long k = 0; k < rule->categories; k++)
        *view_unit(to, row, unit + k) = 0.0f;
    if (!is_number((float)raw))
        return rule->fills && is_gap((float)raw);
    if (raw < 0 || raw >= (Input)rule->categories || raw != (Input)(long)raw)
        return rule->accepts_unknown;
    *view_unit(to, row, unit + (long)raw) = 1.0f;
    return 1;
}

INLINE int encode_row(View to, long row, const Input *raw) {
    int accepted = 1;
    for (long column = 0, unit = 0; column < NAME_INPUTS; column++) {
        accepted &= encode_column(to, row, unit, raw[column], column);
        unit += name_rules[column].categories ? name_rules[column].categories : 1;
    }
    return accepted;
}
#else
#if ENCODES_VECTORS
INLINE vec scaling_at(const float *table, long column, int across) {
    return across && SCALED_TOGETHER == 1 ? vec_load(table + column)
                                          : vec_splat(table[column / SCALED_TOGETHER]);
}

// The lanes run `across` a row, or else down a column. Returns the top bit in each that holds no
// number.
INLINE bits encode_vector(float *units, vec x, long column, int across) {
    if (IS_SCALED)
        x = vec_fma(vec_sub(x, scaling_at(name_offsets, column, across)),
                    scaling_at(name_factors, column, across),
                    scaling_at(name_residues, column, across));
    vec_store(units, x);
    return (bits_of(x) & 0x7f800000u) + 0x00800000u;
}

INLINE bits encode_across(float *units, const float *raw, long column) {
    return encode_vector(units + column, vec_load(raw + column), column, 1);
}

// For a network that has the rows in the lanes, and four inputs or more.
INLINE void encode_strip(View to, const Batch *batch, long first, long rows) {
    const float *raw[LANES];
    UNROLL(16)
    for (int lane = 0; lane < LANES; lane++)
        raw[lane] = batch->inputs + lesser(first + lane, rows - 1) * NAME_INPUTS;
    bits gaps = bits_of(vec_splat(0.0f));
    for (long next = 0; next < NAME_INPUTS; next += 4) {
        long column = NAME_INPUTS % 4 ? lesser(next, NAME_INPUTS - 4) : next;
        vec columns[4];
        vec_load_columns(columns, raw, column);
        UNROLL(4)
        for (int i = 0; i < 4; i++)
            gaps |= encode_vector(view_unit(to, first, column + i), columns[i], column + i, 0);
    }
    for (long row = first; row < lesser(first + LANES, rows); row++)
        batch->refused[row] = (unsigned char)(gaps[row - first] >> 31);
}
#endif

INLINE int encode_row(View to, long row, const Input *raw) {
    int accepted = 1;
#if ENCODES_VECTORS
    const long run = SCALED_TOGETHER > 1 ? SCALED_TOGETHER : NAME_INPUTS;
    if (run >= LANES && view_rows_are_contiguous(to)) {
        bits gaps = bits_of(vec_splat(0.0f));
        for (long start = 0; start < NAME_INPUTS; start += run) {
            // The odd end overlaps its neighbour. It goes first, so that later loads do not wait.
            if (run % LANES)
                gaps |= encode_across(view_unit(to, row, 0), raw, start + run - LANES);
            UNROLL(4)
            for (long i = 0; i + LANES <= run; i += LANES)
                gaps |= encode_across(view_unit(to, row, 0), raw, start + i);
        }
        return vec_first(vec_sum(bits_to_numbers(gaps >> 31), LANES)) < 1.0f;
    }
#endif
    UNROLL(8)
    for (long column = 0; column < NAME_INPUTS; column++) {
        // One at a time, as the caller has often just stored them: a wider load would have to wait.
        Input value = ((const volatile Input *)raw)[column];
        float x = IS_SCALED ? scale_input(value, column) : (float)value;
        accepted &= is_number(x);
        *view_unit(to, row, column) = x;
    }
    return accepted;
}
#endif

INLINE void gather_inputs(View to, const Batch *batch, long first, long rows) {
#if ENCODES_VECTORS
    if (to.row == 1 && NAME_INPUTS >= 4) {
        encode_strip(to, batch, first, rows);
        return;
    }
#endif
    for (long row = first; row < lesser(first + LANES, rows); row++)
        batch->refused[row] = !encode_row(to, row, batch->inputs + row * NAME_INPUTS);
}

#if READS_IN_PLACE
// The copy is made only for its check, and the C compiler drops the rest.
INLINE void point_at_rows(const float **pointers, long count, const Batch *batch, long rows) {
    float unread[NAME_INPUTS];
    for (long row = 0; row < count; row++)
        pointers[row] = batch->inputs + (row < rows ? row : 0) * NAME_INPUTS;
    for (long row = 0; row < rows; row++)
        batch->refused[row] =
            !encode_row(view_of(unread, NAME_INPUTS, 1, 0, 1, 1), 0, pointers[row]);
}
#endif

INLINE void gather_seed(View to, const Batch *batch, long first, long rows) {
    for (long unit = 0; unit < NAME_OUTPUTS && first < rows; unit++)
        *view_unit(to, 0, unit) = unit == batch->seed ? 1.0f : 0.0f;
}

INLINE Batch batch_of(const Input *inputs, unsigned char *refused) {
    Batch batch = {inputs, refused, 0, NULL, NULL, 0, 0.0f, 0};
    return batch;
}

INLINE void decode_row(float *outputs, int refused) {
#if SCALES_OUTPUTS
    const long in_vectors = NAME_OUTPUTS - NAME_OUTPUTS % LANES;
    for (long i = 0; i < in_vectors; i += LANES)
        vec_store(outputs + i, vec_fma(vec_load(outputs + i), vec_load(name_output_factors + i),
                                       vec_load(name_output_offsets + i)));
    volatile float *rest = outputs; // one at a time, as they were stored
    for (long i = in_vectors; i < NAME_OUTPUTS; i++)
        rest[i] = rest[i] * name_output_factors[i] + name_output_offsets[i];
#endif
    if (refused)
        fill_with_nan(outputs, NAME_OUTPUTS);
}
