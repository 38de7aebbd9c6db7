// From the caller's raw targets to what the loss compares the outputs with.

INLINE int accepts_targets(const float *targets) {
    int accepted = 1;
    for (long i = 0; i < NAME_TARGETS; i++)
        accepted &= is_number(targets[i]);
#if CLASSES > 0
    accepted = accepted && targets[0] >= 0.0f && targets[0] < (float)CLASSES &&
               targets[0] == (float)(long)targets[0];
#endif
    return accepted;
}

INLINE void gather_targets(View to, const Batch *batch, long start, long first, long rows) {
    (void)start;
    for (long row = first; row < lesser(first + LANES, rows); row++)
        for (long unit = 0; unit < NAME_OUTPUTS; unit++) {
            const float *raw = batch->targets + row * NAME_TARGETS;
            float target = raw[NAME_TARGETS == NAME_OUTPUTS ? unit : 0];
            if (NAME_TARGETS != NAME_OUTPUTS)
                target = target == (float)unit ? 1.0f : 0.0f;
#if SCALES_OUTPUTS
            target = (target - name_output_offsets[unit]) / name_output_factors[unit];
#endif
            *view_unit(to, row, unit) = target;
        }
}

#if NAME_BALANCES
INLINE void gather_weights(View to, const Batch *batch, long first, long rows) {
    for (long row = first; row < lesser(first + LANES, rows); row++)
        *view_unit(to, row, 0) = batch->class_weights[(long)batch->targets[row]];
}
#endif
