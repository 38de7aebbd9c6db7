// An export's weights. They stand once, a row to a brace; each instruction set gives the rows its
// own stride, and C pads them.
#include "compiler/export/export.h"

#include "compiler/emit/module.h"
#include "runtime/model/model.h"

#include <string.h>

// C compilers take hundreds of bytes, and microseconds, over each number in an initialiser, and
// next to nothing over a string. So a large model's tensors are written as the bytes of one.
constexpr int LARGEST_LISTED_MODEL = 1 << 18;
constexpr int ALWAYS_LISTED_TENSOR = 256;
constexpr int WORDS_IN_LINE = 16;

static bool is_text(const Export *export, const Tensor *tensor) {
    return tensor_size(tensor) > ALWAYS_LISTED_TENSOR &&
           blueprint_value_count(&export->trained.network.blueprint) > LARGEST_LISTED_MODEL;
}

static long row_count_of(const Buffer *buffer) {
    return (long)tensor_size(buffer->tensor) / buffer->tensor->extents[buffer->inner];
}

// Copies a row of the buffer out of values in PyTorch's order.
static void read_row(const Buffer *buffer, const float *values, long row, uint32_t *words) {
    const int *extents = buffer->tensor->extents;
    long places = (long)extents[2] * extents[3], steps[] = {extents[1] * places, places};
    values += row / places * steps[1 - buffer->inner] + row % places +
              buffer->first_column * steps[buffer->inner];
    for (long i = 0; i < buffer_columns(buffer); i++)
        memcpy(&words[i], &values[i * steps[buffer->inner]], sizeof *words);
}

static void emit_listed_row(Writer *out, const uint32_t *words, int count, bool packed) {
    Arena scratch = {};
    Writer row = {.arena = &scratch};
    for (int i = 0; i < count; i++) {
        float value;
        memcpy(&value, &words[i], sizeof value);
        verbatim(&row, i ? ", " : "");
        verbatim(&row, packed ? FORMAT(&row, "0x%08xu", words[i]) : c_float(&row, value));
    }
    line(out, "{%s},", row.text);
    arena_free(&scratch);
}

// Little-endian. An escape has three digits, so a digit may follow it.
static void emit_text_row(Writer *out, const uint32_t *words, int count) {
    for (int first = 0; first < count; first += WORDS_IN_LINE) {
        char text[16 * WORDS_IN_LINE + 4], *end = stpcpy(text, "\"");
        for (int i = 4 * first; i < 4 * count && i < 4 * (first + WORDS_IN_LINE); i++) {
            unsigned byte = words[i / 4] >> 8 * (i % 4) & 0xff;
            if (byte >= ' ' && byte <= '~' && !strchr("\"\\?", (int)byte)) {
                *end++ = (char)byte;
                continue;
            }
            *end++ = '\\';
            for (int shift = 6; shift >= 0; shift -= 3)
                *end++ = (char)('0' + (byte >> shift & 7));
        }
        stpcpy(end, "\"\n");
        verbatim(out, text);
    }
}

static const char *array_name(Writer *out, const Export *export, const Buffer *buffer) {
    return FORMAT(out, "%s_%s%s", export->name, buffer->tensor->name, buffer_suffix(buffer));
}

static void emit_buffer(Writer *out, const Export *export, const Buffer *buffer) {
    const Tensor *tensor = buffer->tensor;
    const char *name = array_name(out, export, buffer);
    int count = buffer_columns(buffer);
    long rows = buffer->first_column ? buffer->floats / count : row_count_of(buffer);
    const char *array = FORMAT(out, "[%ld][%s_stride]", rows, name);
    const char *type = tensor->packed ? "uint32_t" : "float";
    bool as_text = is_text(export, tensor);
    if (as_text) {
        // An array of one, so that its name is its address, as a listed tensor's is.
        line(out, "ALIGNED static const union {");
        line(out, "char bytes[sizeof(%s%s) + 1];", type, array);
        line(out, "%s values%s;", type, array);
        line(out, "} %s[1] = {{", name);
    } else {
        line(out, "ALIGNED static const %s %s%s = {", type, name, array);
    }
    uint32_t *words = ARENA_NEW(out->arena, uint32_t, count);
    for (long row = 0; row < row_count_of(buffer); row++) {
        read_row(buffer, export->trained.values[tensor->parameter], row, words);
        if (!as_text) {
            emit_listed_row(out, words, count, tensor->packed);
            continue;
        }
        emit_text_row(out, words, count);
        line(out, "%s_padding", name);
    }
    line(out, "%s", as_text ? "}};" : "};");
    blank_line(out);
}

const Buffer *held_buffer(const Export *export, const Plan *plan, int parameter) {
    const Tensor *tensor = plan->graph->parameters[parameter];
    const Buffer *buffer = tensor ? plan->persistent[tensor->id] : nullptr;
    return buffer && (buffer->first_kernel >= 0 || export->trainable) ? buffer : nullptr;
}

// Quantising reads its scales from offsets, so its last vector may start in a row and end past it.
static long row_length(const Plan *plan, const Buffer *buffer) {
    bool overruns = plan->graph->quantisation.first_parameter && row_count_of(buffer) == 1;
    return buffer->strides[3] + (overruns ? plan->isa->lanes - 1 : 0);
}

static void emit_stride(Writer *out, const Export *export, const Plan *plan, const Buffer *buffer) {
    const char *name = array_name(out, export, buffer);
    line(out, "#define %s_stride %ld", name, row_length(plan, buffer));
    if (!is_text(export, buffer->tensor))
        return;
    verbatim(out, FORMAT(out, "#define %s_padding \"", name));
    for (long k = buffer_columns(buffer); k < row_length(plan, buffer); k++)
        verbatim(out, "\\0\\0\\0\\0");
    verbatim(out, "\"\n");
}

void emit_strides(Writer *out, const Export *export, const Plan *plan) {
    for (int i = 0; i < plan->graph->network->blueprint.parameter_count; i++)
        for (const Buffer *part = held_buffer(export, plan, i); part; part = part->tail)
            emit_stride(out, export, plan, part);
}

void emit_weights(Writer *out, const Export *export) {
    const Plan *plan = export->plans[0];
    bool warned = false;
    for (int i = 0; i < plan->graph->network->blueprint.parameter_count; i++) {
        const Buffer *buffer = held_buffer(export, plan, i);
        if (buffer && is_text(export, buffer->tensor) && !warned) {
            emit_part(out, export, "compiler/export/parts/large.h");
            warned = true;
        }
        for (; buffer; buffer = buffer->tail)
            emit_buffer(out, export, buffer);
    }
}

void emit_state_placements(Writer *out, const Export *export, const Plan *plan) {
    line(out, "static const struct %s_placement {", export->name);
    line(out, "const float *values;");
    line(out, "long count, offset, extents[4], strides[4];");
    line(out, "} %s_placements[] = {", export->name);
    for (int i = 0; i < plan->graph->network->blueprint.parameter_count; i++) {
        const Buffer *buffer = held_buffer(export, plan, i);
        line(out, "{(const float *)%s_%s, %.0f, %s},", export->name, buffer->tensor->name,
             tensor_size(buffer->tensor), placement_text(out, buffer));
    }
    line(out, "{NULL, 0, 0, {0, 0, 0, 0}, {0, 0, 0, 0}},");
    line(out, "};");
    blank_line(out);
}
