// Fitting the scaling to training rows, and applying it.
#include "runtime/data/store.h"

// A spread below this share of a column's size is rounding noise, such as 0.1 + 0.2 beside 0.3.
static const double NOISE_SHARE = 1e-14;
// Below this, a multiplier would overflow the floats of an exported model.
static const double SMALLEST_SPREAD = 1e-36;
static const double RANGE_TOLERANCE = 1e-6;

// For each unit, over the values that are present. Sums are of differences from the first value,
// which keeps them accurate when the values are large and close.
typedef struct {
    int width;
    double *firsts, *counts, *sums, *squares, *lows, *highs;
} Moments;

typedef struct {
    double count, mean, variance, low, high;
} Summary;

WIDE_LOOPS static void add_row(Moments moments, const double *values) {
#pragma omp simd
    for (int i = 0; i < moments.width; i++) {
        double value = values[i], first = moments.firsts[i];
        double low = moments.lows[i], high = moments.highs[i];
        first = isnan(first) ? value : first;
        double difference = value - first, present = isnan(difference) ? 0 : 1;
        difference = isnan(difference) ? 0 : difference;
        moments.firsts[i] = first;
        moments.counts[i] += present;
        moments.sums[i] += difference;
        moments.squares[i] += difference * difference;
        moments.lows[i] = value < low ? value : low;
        moments.highs[i] = value > high ? value : high;
    }
}

static double *filled(Arena *arena, int count, double value) {
    double *values = ARENA_NEW(arena, double, count);
    for (int i = 0; i < count; i++)
        values[i] = value;
    return values;
}

typedef void RowReader(const Dataset *dataset, size_t row, double *units);

// Over the chosen rows, or all if that is null. They go in the file's order, which a disk can
// serve.
static Summary *summarise(Arena *arena, const Dataset *dataset, const bool *chosen, RowReader *read,
                          int width) {
    Moments moments = {width,
                       filled(arena, width, NAN),
                       filled(arena, width, 0),
                       filled(arena, width, 0),
                       filled(arena, width, 0),
                       filled(arena, width, INFINITY),
                       filled(arena, width, -INFINITY)};
    double *values = ARENA_NEW(arena, double, width);
    for (size_t row = 0; row < dataset->rows; row++) {
        if (!chosen || chosen[row]) {
            read(dataset, row, values);
            add_row(moments, values);
        }
    }
    Summary *summaries = ARENA_NEW(arena, Summary, width);
    for (int i = 0; i < width; i++) {
        double count = moments.counts[i], shift = count ? moments.sums[i] / count : 0;
        if (count)
            summaries[i] = (Summary){count, moments.firsts[i] + shift,
                                     fmax(0, moments.squares[i] / count - shift * shift),
                                     moments.lows[i], moments.highs[i]};
    }
    return summaries;
}

static Summary pool(const Summary *parts, int count) {
    Summary all = parts[0];
    for (int i = 1; i < count; i++) {
        Summary part = parts[i];
        if (!part.count)
            continue;
        double share = part.count / (all.count + part.count), apart = part.mean - all.mean;
        all =
            (Summary){all.count + part.count, all.mean + share * apart,
                      (1 - share) * (all.variance + share * apart * apart) + share * part.variance,
                      fmin(all.low, part.low), fmax(all.high, part.high)};
    }
    return all;
}

static double divisor_for(double spread, double mean) {
    return spread > NOISE_SHARE * fabs(mean) && spread > SMALLEST_SPREAD ? spread : 1;
}

// How many neighbouring units share one scale. A byte image is scaled by channel even when it is
// flattened: a corner that is nearly always 0 would otherwise be blown up a hundredfold.
static int channel_units(const Dataset *dataset) {
    Shape input = dataset->signature.input;
    if (input.rank > 1)
        return input.height * input.width;
    bool is_image =
        dataset->keeps_array && is_byte_type(dataset->array.type) && dataset->array.rank > 1;
    return is_image ? dataset->input_width : 1;
}

static void fit_inputs(Arena *arena, const Dataset *dataset, const Summary *units, Schema *schema) {
    int width = dataset->input_width, group = channel_units(dataset);
    InputScale kind = dataset->signature.input_scale;
    Scaling scaling = schema->input_scaling = identity_scaling(arena, width);
    schema->input_means = ARENA_NEW(arena, double, width);
    for (int first = 0; first < width; first += group) {
        Summary all = pool(units + first, group);
        double spread = kind == SCALE_RANGE ? all.high - all.low : sqrt(all.variance);
        for (int i = first; i < first + group; i++) {
            schema->input_means[i] = units[i].mean;
            scaling.offsets[i] = kind == SCALE_NONE ? 0 : kind == SCALE_RANGE ? all.low : all.mean;
            scaling.divisors[i] = kind == SCALE_NONE ? 1 : divisor_for(spread, all.mean);
        }
    }
    for (int i = 0; i < dataset->held_inputs; i++) {
        UnitRange range = dataset->unit_ranges[i];
        for (int k = 0, unit = range.first_unit; k < range.category_count; k++, unit++) {
            schema->input_means[unit] = scaling.offsets[unit] = 0;
            scaling.divisors[unit] = 1;
        }
    }
}

static void fit_targets(Arena *arena, const Dataset *dataset, const Summary *units,
                        Schema *schema) {
    int width = dataset->signature.output_width;
    TargetScale kind = dataset->signature.target_scale;
    Scaling scaling = schema->target_scaling = identity_scaling(arena, width);
    schema->target_means = ARENA_NEW(arena, double, width);
    for (int i = 0; i < width; i++) {
        schema->target_means[i] = units[i].mean;
        if (dataset->signature.autoencoder) {
            scaling.offsets[i] = schema->input_scaling.offsets[i];
            scaling.divisors[i] = schema->input_scaling.divisors[i];
        } else if (schema->task == TASK_REGRESSION && kind != TARGETS_AS_GIVEN) {
            scaling.offsets[i] = kind == TARGETS_STANDARDISED ? units[i].mean : 0;
            scaling.divisors[i] = divisor_for(sqrt(units[i].variance), units[i].mean);
        }
    }
}

void dataset_fit(Arena *arena, const Dataset *dataset, const uint32_t *rows, size_t count,
                 Schema *schema) {
    Arena scratch = {};
    bool *chosen = ARENA_NEW(&scratch, bool, dataset->rows);
    for (size_t i = 0; i < count; i++)
        chosen[rows[i]] = true;
    const Summary *inputs =
        summarise(&scratch, dataset, chosen, store_inputs, dataset->input_width);
    fit_inputs(arena, dataset, inputs, schema);
    fit_targets(arena, dataset,
                dataset->signature.autoencoder ? inputs
                                               : summarise(&scratch, dataset, chosen, store_targets,
                                                           dataset->signature.output_width),
                schema);
    arena_free(&scratch);
}

static bool check_unit(const Dataset *dataset, const Schema *schema, int unit, Summary seen,
                       Error *error) {
    const Signature *signature = &dataset->signature;
    double offset = schema->target_scaling.offsets[unit];
    double divisor = schema->target_scaling.divisors[unit];
    double low = (seen.low - offset) / divisor, high = (seen.high - offset) / divisor;
    if (low >= signature->output_low - RANGE_TOLERANCE &&
        high <= signature->output_high + RANGE_TOLERANCE)
        return true;
    bool is_input = signature->autoencoder;
    fail_at(error, dataset->targets_path, 0,
            "%s %d runs from %g to %g, but `%s` gives only %g to %g",
            is_input ? "once scaled, input" : "target", unit + 1, is_input ? low : seen.low,
            is_input ? high : seen.high, signature->output_activation, signature->output_low,
            signature->output_high);
    return with_hint(error, "leave the last layer without an activation%s",
                     is_input ? ", or use `scale range`" : "");
}

static bool check_target_range(const Dataset *dataset, const Schema *schema, Error *error) {
    const Signature *signature = &dataset->signature;
    if (schema->task != TASK_REGRESSION ||
        (isinf(signature->output_low) && isinf(signature->output_high)))
        return true;
    Arena scratch = {};
    const Summary *units =
        summarise(&scratch, dataset, nullptr, store_targets, signature->output_width);
    // Rows held out for validation may lie a little outside a range fitted to the others.
    bool is_fitted = signature->autoencoder && signature->input_scale == SCALE_RANGE;
    bool fits = true;
    for (int i = 0; fits && i < signature->output_width; i++) {
        double offset = schema->target_scaling.offsets[i];
        Summary range = {.low = offset, .high = offset + schema->target_scaling.divisors[i]};
        fits = check_unit(dataset, schema, i, is_fitted ? range : units[i], error);
    }
    arena_free(&scratch);
    return fits;
}

bool dataset_prepare(Dataset *dataset, const Schema *schema, bool check_range, Error *error) {
    if (check_range && !check_target_range(dataset, schema, error))
        return false;
    store_rescale(dataset, schema);
    return true;
}
