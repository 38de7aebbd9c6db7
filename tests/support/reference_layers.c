// The reference's layers. Values lie row by row, each row in C, H, W order.
#include "tests/support/reference.h"

#include <math.h>

static int side(int extent) { return extent ? extent : 1; }
static int area(RefShape shape) { return side(shape.height) * side(shape.width); }
int ref_size(RefShape shape) { return shape.channels * area(shape); }

typedef struct {
    int height, width, stride, pad_top, pad_left;
} Window;

static Window window_of(const RefLayer *layer, RefShape input) {
    bool is_conv = layer->kind == REF_CONV;
    int kernel = is_conv ? layer->kernel : layer->size;
    return (Window){input.height ? kernel : 1, kernel, is_conv ? layer->stride : kernel,
                    input.height ? layer->padding : 0, layer->padding};
}

RefShape ref_output_shape(const RefLayer *layer, RefShape input) {
    if (layer->kind == REF_DENSE)
        return (RefShape){layer->size, 0, 0};
    if (layer->kind != REF_CONV && layer->kind != REF_MAX_POOL && layer->kind != REF_AVG_POOL)
        return input;
    Window w = window_of(layer, input);
    return (RefShape){layer->kind == REF_CONV ? layer->size : input.channels,
                      input.height ? (input.height + 2 * w.pad_top - w.height) / w.stride + 1 : 0,
                      (input.width + 2 * w.pad_left - w.width) / w.stride + 1};
}

// The place in an input channel that a tap of the window reads for a place in an output channel,
// or -1 in the padding.
static int under_tap(const RefStage *s, Window w, int place, int tap) {
    int y = place / s->output.width * w.stride - w.pad_top + tap / w.width;
    int x = place % s->output.width * w.stride - w.pad_left + tap % w.width;
    bool inside = y >= 0 && y < side(s->input.height) && x >= 0 && x < s->input.width;
    return inside ? y * s->input.width + x : -1;
}

// Each function below handles one output of one row. A layer that is a sum of terms lists them
// once, and `term` either adds one up or sends the output's gradient back through it.
typedef struct {
    RefModel *model;
    RefStage *stage;
    int row, unit;
    int input, output; // where the row's inputs start, and where the output is
    bool backward;
} Site;

static void term(const Site *at, double factor, int input) {
    RefStage *s = at->stage;
    if (at->backward)
        s->dx[at->input + input] += factor * s->dz[at->output];
    else
        s->z[at->output] += factor * s->x[at->input + input];
}

static void weighted_term(const Site *at, int weight, int input) {
    RefStage *s = at->stage;
    term(at, s->weight->values[weight], input);
    if (at->backward)
        s->weight->gradient[weight] += s->x[at->input + input] * s->dz[at->output];
}

static void bias_term(const Site *at, int bias) {
    RefStage *s = at->stage;
    if (s->bias && at->backward)
        s->bias->gradient[bias] += s->dz[at->output];
    else if (s->bias)
        s->z[at->output] += s->bias->values[bias];
}

static void dense(const Site *at) {
    int inputs = ref_size(at->stage->input);
    for (int i = 0; i < inputs; i++)
        weighted_term(at, at->unit * inputs + i, i);
    bias_term(at, at->unit);
}

static void conv(const Site *at) {
    const RefStage *s = at->stage;
    Window w = window_of(&s->layer, s->input);
    int taps = w.height * w.width, filter = at->unit / area(s->output);
    for (int tap = 0; tap < taps; tap++) {
        int place = under_tap(s, w, at->unit % area(s->output), tap);
        for (int c = 0; place >= 0 && c < s->input.channels; c++)
            weighted_term(at, (filter * s->input.channels + c) * taps + tap,
                          c * area(s->input) + place);
    }
    bias_term(at, filter);
}

static void pool(const Site *at) {
    const RefStage *s = at->stage;
    const double *x = s->x + at->input;
    Window w = window_of(&s->layer, s->input);
    int taps = w.height * w.width, best = -1;
    for (int tap = 0; tap < taps; tap++) {
        int input = at->unit / area(s->output) * area(s->input) +
                    under_tap(s, w, at->unit % area(s->output), tap);
        if (s->layer.kind == REF_AVG_POOL) {
            term(at, 1.0 / taps, input);
            continue;
        }
        if (best >= 0)
            ref_note_kink(at->model, fabs(x[input] - x[best]));
        if (best < 0 || x[input] > x[best])
            best = input;
    }
    if (best >= 0)
        term(at, 1, best);
}

static uint32_t mix(uint32_t x) {
    x = (x ^ x >> 16) * 0x7feb352dU;
    x = (x ^ x >> 15) * 0x846ca68bU;
    return x;
}

static void dropout(const Site *at, const RefBatch *batch) {
    const RefStage *s = at->stage;
    uint32_t bits = mix((uint32_t)at->output * 0x9e3779b1U + mix(batch->dropout_key + s->index));
    if (!batch->training)
        term(at, 1, at->unit);
    else if ((bits >> 8) / 16777216.0 >= (float)s->layer.probability)
        term(at, 1 / (1 - s->layer.probability), at->unit);
}

static void add(const Site *at) {
    RefStage *s = at->stage, *addend = &at->model->stages[s->layer.size];
    term(at, 1, at->unit);
    if (at->backward)
        addend->dy[at->output] += s->dz[at->output];
    else
        s->z[at->output] += addend->y[at->output];
}

// Values that are normalised together: a channel of every row, or all of one row.
typedef struct {
    const RefStage *stage;
    int number, count;
    double mean, variance;
} Group;

static int member(const Group *g, int i) {
    RefShape shape = g->stage->input;
    if (g->stage->layer.kind == REF_LAYER_NORM)
        return g->number * ref_size(shape) + i;
    return i / area(shape) * ref_size(shape) + g->number * area(shape) + i % area(shape);
}

static int affine_index(const Group *g, int i) {
    return g->stage->layer.kind == REF_LAYER_NORM ? i : g->number;
}

static double deviation(const Group *g) { return sqrt(g->variance + 1e-5); }

static double normalised(const Group *g, int i) {
    return (g->stage->x[member(g, i)] - g->mean) / deviation(g);
}

static Group measure_group(const RefStage *s, const RefBatch *batch, int number) {
    Group g = {s, number, s->running_mean ? batch->rows * area(s->input) : ref_size(s->input), 0,
               0};
    if (s->running_mean && !batch->training) {
        g.mean = s->running_mean->values[number];
        g.variance = s->running_var->values[number];
        return g;
    }
    for (int i = 0; i < g.count; i++)
        g.mean += s->x[member(&g, i)] / g.count;
    for (int i = 0; i < g.count; i++)
        g.variance += pow(s->x[member(&g, i)] - g.mean, 2) / g.count;
    return g;
}

static void normalise(RefStage *s, const Group *g, bool training) {
    for (int i = 0; i < g->count; i++)
        s->z[member(g, i)] = normalised(g, i) * s->weight->values[affine_index(g, i)] +
                             s->bias->values[affine_index(g, i)];
    if (s->running_mean && training) {
        double *mean = &s->running_mean->values[g->number];
        double *variance = &s->running_var->values[g->number];
        *mean = 0.9 * *mean + 0.1 * g->mean;
        *variance = 0.9 * *variance + 0.1 * g->variance * g->count / (g->count - 1);
    }
}

static void normalise_backward(RefStage *s, const Group *g) {
    double mean_pull = 0, spread_pull = 0;
    for (int i = 0; i < g->count; i++) {
        double dz = s->dz[member(g, i)], gain = s->weight->values[affine_index(g, i)];
        s->weight->gradient[affine_index(g, i)] += dz * normalised(g, i);
        s->bias->gradient[affine_index(g, i)] += dz;
        mean_pull += dz * gain / g->count;
        spread_pull += dz * gain * normalised(g, i) / g->count;
    }
    for (int i = 0; i < g->count; i++) {
        double direct = s->dz[member(g, i)] * s->weight->values[affine_index(g, i)];
        s->dx[member(g, i)] += (direct - mean_pull - spread_pull * normalised(g, i)) / deviation(g);
    }
}

static void visit_site(const Site *at, const RefBatch *batch) {
    RefKind kind = at->stage->layer.kind;
    if (!at->backward)
        at->stage->z[at->output] = 0;
    if (kind == REF_DENSE)
        dense(at);
    else if (kind == REF_CONV)
        conv(at);
    else if (kind == REF_DROPOUT)
        dropout(at, batch);
    else if (kind == REF_ADD)
        add(at);
    else
        pool(at);
}

static void visit(RefModel *model, RefStage *s, const RefBatch *batch, bool backward) {
    if (s->layer.kind == REF_BATCH_NORM || s->layer.kind == REF_LAYER_NORM) {
        for (int number = 0; number < (s->running_mean ? s->input.channels : batch->rows);
             number++) {
            Group group = measure_group(s, batch, number);
            if (backward)
                normalise_backward(s, &group);
            else
                normalise(s, &group, batch->training);
        }
        return;
    }
    int inputs = ref_size(s->input), outputs = ref_size(s->output);
    for (int row = 0; row < batch->rows; row++)
        for (int unit = 0; unit < outputs; unit++)
            visit_site(&(Site){model, s, row, unit, row * inputs, row * outputs + unit, backward},
                       batch);
}

void ref_layer_forward(RefModel *model, RefStage *stage, const RefBatch *batch) {
    visit(model, stage, batch, false);
}

void ref_layer_backward(RefModel *model, RefStage *stage, const RefBatch *batch) {
    visit(model, stage, batch, true);
}

void ref_note_kink(RefModel *model, double distance) {
    if (distance > 0)
        model->margin = fmin(model->margin, distance);
}
