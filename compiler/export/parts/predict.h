void name_predict_with(const Input *input, float *output, void *scratch) {
    unsigned char refused = 0;
    Batch batch = batch_of(input, &refused);
    name_infer_one((float *)scratch, &batch, output);
    decode_row(output, refused);
}

void name_predict(const Input *input, float *output) {
    ALIGNED float scratch[ONE_ROW_SCRATCH];
    name_predict_with(input, output, scratch);
}

void name_predict_batch(const Input *input, float *output, size_t rows) {
    size_t done = 0;
#if BATCH_ROWS > 1
    ALIGNED float scratch[BATCH_SCRATCH];
    unsigned char refused[BATCH_ROWS];
    while (rows - done > 2) {
        long count = rows - done < BATCH_ROWS ? (long)(rows - done) : BATCH_ROWS;
        Batch batch = batch_of(input + done * NAME_INPUTS, refused);
        name_infer(scratch, &batch, count, output + done * NAME_OUTPUTS);
        for (long row = 0; row < count; row++, done++)
            decode_row(output + done * NAME_OUTPUTS, refused[row]);
    }
#endif
    for (; done < rows; done++)
        name_predict(input + done * NAME_INPUTS, output + done * NAME_OUTPUTS);
}
