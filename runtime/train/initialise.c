#include "runtime/train/initialise.h"

#include "runtime/train/random.h"

#include <math.h>

static double variance_of(const Parameter *parameter) {
    double size = (double)parameter_size(parameter);
    double fan_in = size / parameter->shape[0];
    double fan_out = parameter->rank > 1 ? size / parameter->shape[1] : size;
    switch (parameter->initialiser) {
    case INIT_HE:
        return 2 / fan_in;
    case INIT_XAVIER:
        return 2 / (fan_in + fan_out);
    case INIT_LECUN:
        return 1 / fan_in;
    default:
        return 0;
    }
}

void initialise_parameters(const Blueprint *blueprint, uint64_t seed, float *values) {
    for (int i = 0; i < blueprint->parameter_count; i++) {
        const Parameter *parameter = &blueprint->parameters[i];
        Random random = random_stream(seed, FOR_WEIGHTS, i);
        double unit = sqrt(3 * variance_of(parameter)) * 0x1p-31;
        for (size_t left = parameter_size(parameter); left; left--)
            *values++ = unit > 0 ? (float)((int32_t)random_next(&random) * unit)
                                 : (float)(parameter->initialiser == INIT_ONES);
    }
}
