void name_gradient(const Input *input, float *output, float *jacobian) {
    ALIGNED float scratch[GRADIENT_SCRATCH];
    float by_unit[INPUT_UNITS];
    unsigned char refused = 0;
    Batch batch = batch_of(input, &refused);
    name_predict(input, output);
    for (; batch.seed < NAME_OUTPUTS; batch.seed++, jacobian += NAME_INPUTS) {
        name_differentiate(scratch, &batch, by_unit);
        for (long column = 0, unit = 0; column < NAME_INPUTS; column++, unit++) {
            jacobian[column] = by_unit[unit] * name_factors[column / SCALED_TOGETHER];
#if SCALES_OUTPUTS
            jacobian[column] *= name_output_factors[batch.seed];
#endif
#if HAS_RULES
            if (name_rules[column].categories || !is_number((float)input[column]))
                jacobian[column] = 0.0f;
            if (name_rules[column].categories)
                unit += name_rules[column].categories - 1;
#endif
        }
        if (!is_number(output[batch.seed]))
            fill_with_nan(jacobian, NAME_INPUTS);
    }
}
