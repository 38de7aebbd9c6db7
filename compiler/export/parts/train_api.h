// Weights that go on learning. A state is plain data, which one thread may use at a time.
typedef struct {
    float rate; // the learning rate, which is yours to change
#if NAME_BALANCES
    // Yours too. Each starts at 1 / (the classes * its share of the rows that trained the model),
    // or at 1 if the model was imported.
    float class_weights[NAME_CLASSES];
#endif
    uint64_t steps; // taken so far
    float warmth[2];
    uint32_t start;
    float memory[NAME_STATE_FLOATS];
} name_state;

// Starts from the exported weights, with a fresh optimizer.
void name_state_init(name_state *state);

// Learns from the rows in order, NAME_BATCH at a time (0: all at once), and returns their mean
// loss. Each has NAME_TARGETS targets: a class's index, or values in the data's units. If any row
// has an undeclared gap, category or class, it returns NaN and learns nothing. So it does for
// one row alone, if the network has a batch_norm.
float name_train(name_state *state, const Input *inputs, const float *targets, size_t rows);

void name_state_predict(name_state *state, const Input *input, float *output);

// NAME_WEIGHTS floats, in the order of `bakeprop show`. Unlike a state, they mean the same to
// every build of this file, so they are what to keep.
void name_state_get_weights(const name_state *state, float *weights);
void name_state_set_weights(name_state *state, const float *weights);
