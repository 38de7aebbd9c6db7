// Predicts, and sets jacobian[o * NAME_INPUTS + i] to the derivative of output o by raw input i.
// That is 0 for a category or a gap.
void name_gradient(const Input *input, float *output, float *jacobian);
