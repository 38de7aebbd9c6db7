// One row: NAME_INPUTS values in, NAME_OUTPUTS out.
void name_predict(const Input *input, float *output);

// The same, for small stacks. `scratch` has NAME_SCRATCH_BYTES, aligned for a float; aligned to 64
// bytes it is faster.
void name_predict_with(const Input *input, float *output, void *scratch);

// Many rows, one after another in both arrays.
void name_predict_batch(const Input *input, float *output, size_t rows);
