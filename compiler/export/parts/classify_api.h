// The index of the likeliest class, or -1 where the outputs are NaN.
int name_classify(const Input *input);
extern const char *const name_labels[NAME_CLASSES];
