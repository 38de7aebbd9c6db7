int name_classify(const Input *input) {
    float output[NAME_OUTPUTS];
    name_predict(input, output);
    int best = NAME_OUTPUTS == 1 && output[0] >= 0.5f;
    for (int i = 1; i < NAME_OUTPUTS; i++)
        best = output[i] > output[best] ? i : best;
    return is_number(output[0]) ? best : -1;
}
