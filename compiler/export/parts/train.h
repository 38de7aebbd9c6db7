INLINE float *aligned_memory(name_state *state) {
    // A state may be copied to any address, so its memory follows the alignment about.
    uintptr_t misalignment = (uintptr_t)state->memory % (LANES * sizeof(float)) / sizeof(float);
    uint32_t start = (uint32_t)((LANES - misalignment) % LANES);
    if (start != state->start)
        memmove(state->memory + start, state->memory + state->start,
                PERSISTENT_FLOATS * sizeof(float));
    state->start = start;
    return state->memory + start;
}

// Where element `index` of a parameter, counted in PyTorch's order, lies in the memory.
INLINE long place_of(const struct name_placement *placement, long index) {
    long place = placement->offset;
    for (int dim = 3; dim >= 0; dim--) {
        place += index % placement->extents[dim] * placement->strides[dim];
        index /= placement->extents[dim];
    }
    return place;
}

void name_state_init(name_state *state) {
    memset(state, 0, sizeof *state);
    state->rate = FIRST_RATE;
#if NAME_BALANCES
    memcpy(state->class_weights, name_class_weights, sizeof state->class_weights);
#endif
    for (const struct name_placement *each = name_placements; each->values; each++)
        for (long i = 0; i < each->count; i++)
            state->memory[place_of(each, i)] = each->values[place_of(each, i) - each->offset];
}

void name_state_get_weights(const name_state *state, float *weights) {
    for (const struct name_placement *each = name_placements; each->values; each++)
        for (long i = 0; i < each->count; i++)
            *weights++ = state->memory[(long)state->start + place_of(each, i)];
}

void name_state_set_weights(name_state *state, const float *weights) {
    for (const struct name_placement *each = name_placements; each->values; each++)
        for (long i = 0; i < each->count; i++)
            state->memory[(long)state->start + place_of(each, i)] = *weights++;
}

void name_state_predict(name_state *state, const Input *input, float *output) {
    float *memory = aligned_memory(state);
    unsigned char refused = 0;
    Batch batch = batch_of(input, &refused);
    name_state_infer_one(memory, memory + PERSISTENT_FLOATS, &batch, output);
    decode_row(output, refused);
}

// Adam's 1 - beta^t, by a recurrence that needs no double precision.
INLINE Pace next_pace(name_state *state) {
    state->warmth[0] += MEAN_GAIN * (1.0f - state->warmth[0]);
    state->warmth[1] += SQUARE_GAIN * (1.0f - state->warmth[1]);
    Pace pace = {state->rate, 1.0f / state->warmth[0], 1.0f / sqrtf(state->warmth[1])};
    return pace;
}

static float name_take_step(name_state *state, const Input *inputs, const float *targets,
                            long rows) {
    float *memory = aligned_memory(state), loss = 0.0f;
    unsigned char refused[LEARN_ROWS];
    Pace pace = next_pace(state);
    Batch batch = batch_of(inputs, refused);
    batch.row_share = 1.0f / (float)rows;
#if NAME_BALANCES
    batch.class_weights = state->class_weights;
#endif
    Random keys = random_stream(SEED, FOR_DROPOUT, 0);
    keys.state += state->steps++ * RANDOM_STRIDE;
    batch.dropout_key = (uint32_t)random_next(&keys);
    for (; batch.first_row < rows; batch.first_row += LEARN_ROWS) {
        batch.inputs = inputs + (long)batch.first_row * NAME_INPUTS;
        if (NAME_TARGETS > 0)
            batch.targets = targets + (long)batch.first_row * NAME_TARGETS;
        loss += name_learn(memory, memory + PERSISTENT_FLOATS, &batch,
                           lesser(LEARN_ROWS, rows - batch.first_row), pace);
    }
#if UPDATES_LATER
    name_update(memory, memory + PERSISTENT_FLOATS, pace);
#endif
    return loss;
}

float name_train(name_state *state, const Input *inputs, const float *targets, size_t rows) {
    float loss = 0.0f;
    View trial = view_of(aligned_memory(state) + PERSISTENT_FLOATS, INPUT_UNITS, 1, 0, 1, 1);
    for (size_t row = 0; row < rows; row++)
        if (rows < FEWEST_STEP_ROWS || !encode_row(trial, 0, inputs + row * NAME_INPUTS) ||
            (NAME_TARGETS > 0 && !accepts_targets(targets + row * NAME_TARGETS))) {
            fill_with_nan(&loss, 1);
            return loss;
        }
    const size_t batch = NAME_BATCH > 0 ? (size_t)NAME_BATCH : rows;
    if (rows > 0 && rows % batch < FEWEST_STEP_ROWS)
        rows -= rows % batch; // batch_norm learns nothing from a lone row
    for (size_t done = 0; done < rows; done += batch) {
        size_t count = rows - done < batch ? rows - done : batch;
        loss +=
            (float)count / (float)rows *
            name_take_step(state, inputs + done * NAME_INPUTS,
                           NAME_TARGETS > 0 ? targets + done * NAME_TARGETS : NULL, (long)count);
    }
    return loss;
}
