#include "compiler/emit/routine.h"

#include "compiler/emit/body.h"

#include <string.h>

static const struct {
    const char *type, *name;
} contexts[CONTEXT_KINDS] = {
    [CONTEXT_ROWS] = {"long ", "rows"},       [CONTEXT_BATCH] = {"const Batch *", "batch"},
    [CONTEXT_PACE] = {"Pace ", "pace"},       [CONTEXT_TEAM] = {"const Team *", "team"},
    [CONTEXT_CLAIMS] = {"Claims ", "claims"}, [CONTEXT_DESTINATION] = {"float *", "destination"},
};

static const char *const destinations[] = {[PORT_OUTPUTS] = "outputs",
                                           [PORT_ROW_LOSSES] = "losses",
                                           [PORT_LOSS] = "&loss",
                                           [PORT_INPUT_GRADIENTS] = "gradients"};

const char *use_context(Body *body, Context context) {
    body->needs[context] = true;
    return contexts[context].name;
}

const char *row_count(Body *body) {
    return may_fall_short(body, AXIS_R) ? use_context(body, CONTEXT_ROWS)
                                        : FORMAT(body->out, "%d", body->routine->rows);
}

const char *buffer_name(const Body *body, const Buffer *buffer) {
    int use = 0;
    while (body->kernel->uses[use].buffer != buffer)
        use++;
    return body->buffer_names[use];
}

void declare_share(Body *body, const char *work) {
    if (body->kernel->shared)
        line(body->out, "const Share share = share_of(%s, %s);", use_context(body, CONTEXT_TEAM),
             work);
}

void skip_others_tasks(Body *body, const char *middle) {
    if (body->kernel->shared)
        line(body->out, "if (!is_mine(share, %s)) continue;", middle);
}

static const char **name_buffers(Writer *out, const Kernel *kernel) {
    const char **names = ARENA_NEW(out->arena, const char *, kernel->use_count);
    for (int i = 0; i < kernel->use_count; i++) {
        const Buffer *buffer = kernel->uses[i].buffer;
        names[i] = FORMAT(out, "%s%s", buffer->tensor->name, buffer_suffix(buffer));
        for (int k = 0; k < i; k++)
            if (strcmp(names[i], names[k]) == 0)
                names[i] = FORMAT(out, "%s%d", names[i], i);
    }
    return names;
}

static const char *buffer_address(Writer *out, const RoutineText *text, const Buffer *buffer) {
    if (buffer->in_place)
        return buffer->tensor->name;
    if (buffer_persists(buffer) && text->constant_parameters)
        return FORMAT(out, "unseen_constants(%s_%s%s)", text->prefix, buffer->tensor->name,
                      buffer_suffix(buffer));
    if (buffer_is_scratch(buffer) && (buffer->has_twin || buffer->team_offset != buffer->offset))
        return FORMAT(
            out, "scratch + (team->size == 1 ? %ld : %ld%s)", buffer->offset, buffer->team_offset,
            buffer->has_twin ? FORMAT(out, " + team->member %% 2 * %ld", buffer->floats) : "");
    return FORMAT(out, "%s + %ld", buffer_persists(buffer) ? "memory" : "scratch", buffer->offset);
}

static const char *context_argument(Writer *out, const RoutineText *text, const Kernel *kernel,
                                    Context context) {
    if (context == CONTEXT_DESTINATION)
        return destinations[kernel->stages->step->port];
    if (context != CONTEXT_CLAIMS)
        return contexts[context].name;
    const char *spans = "";
    for (int i = 0; i < kernel->claims.count; i++) {
        const Buffer *buffer = kernel->claims.buffers[i];
        spans = listed(out, spans,
                       FORMAT(out, "{%s, %ld}", buffer_address(out, text, buffer), buffer->floats));
    }
    return FORMAT(out, "claims_start((const Span[]){%s}, %d, team)", spans, kernel->claims.count);
}

static void describe_kernel(Writer *out, const Plan *plan, const Kernel *kernel) {
    const Network *network = plan->graph->network;
    const Step *head = kernel_head(kernel);
    if (!head) {
        comment(out, "transpose %s", kernel->uses[0].buffer->tensor->name);
        return;
    }
    if (kernel->on_the_way)
        comment(out, "Updates each weight, and then uses it for the next step's row:");
    if (step_computes(head) && head->layer < network->layer_count)
        comment(out, "%s", network->layers[head->layer].text);
    else if (step_computes(head))
        comment(out, "loss %s", network->loss.name);
    if (kernel->slab.packing)
        comment(out, "  %s", step_text(plan->graph, kernel->slab.packing->step));
    for (int s = 0; s < kernel->stage_count; s++)
        comment(out, "%s%s", step_computes(head) ? "  " : "",
                step_text(plan->graph, kernel->stages[s].step));
    if (kernel->nest.loop_count)
        comment(out, "%s", tile_text(plan, kernel));
}

static Writer *shortest_file(Writer *out, const RoutineText *text) {
    for (int i = 0; i < text->annex_count; i++)
        if (text->annexes[i].length < out->length)
            out = &text->annexes[i];
    return out;
}

// Writes the kernel's function, and returns the call to it.
static const char *emit_kernel(Writer *out, const RoutineText *text, int index) {
    const Routine *routine = &text->plan->routines[text->program];
    const Kernel *kernel = &routine->kernels[index];
    const Step *head = kernel_head(kernel);
    Writer inside = {.arena = out->arena, .depth = 1};
    Body body = {&inside, text->plan, routine, kernel, .buffer_names = name_buffers(out, kernel)};
    if (head && step_computes(head))
        emit_nest(&body);
    else
        emit_movement(&body);

    const char *parameters = "", *arguments = "", *result = "";
    for (int i = 0; i < kernel->use_count; i++) {
        const Use *use = &kernel->uses[i];
        bool is_constant = !use->written && (!head || step_computes(head));
        const char *type = is_constant ? "const float *" : "float *";
        if (use->buffer->in_place)
            type = is_constant ? "const float *const *" : "const float **";
        parameters =
            listed(out, parameters, FORMAT(out, "%sRESTRICT %s", type, body.buffer_names[i]));
        arguments = listed(out, arguments, buffer_address(out, text, use->buffer));
        if (!is_constant && !*result)
            result = body.buffer_names[i];
    }
    for (Context context = 0; context < CONTEXT_KINDS; context++) {
        if (!body.needs[context])
            continue;
        parameters = listed(out, parameters,
                            FORMAT(out, "%s%s", contexts[context].type, contexts[context].name));
        arguments = listed(out, arguments, context_argument(out, text, kernel, context));
    }
    const char *name = FORMAT(out, "%s%s%s%d_%s", text->prefix, *text->prefix ? "_" : "",
                              program_names[text->program], index + 1, result);
    bool is_long = kernel_is_long(kernel);
    Writer *file = is_long ? shortest_file(out, text) : out;
    if (file != out)
        line(out, "ANNEXED void %s(%s);", name, parameters);
    describe_kernel(file, text->plan, kernel);
    line(file, "%s void %s(%s) {",
         file != out ? "ANNEXED"
         : is_long   ? "OUTLINED"
                     : "INLINE",
         name, parameters);
    verbatim(file, inside.text);
    line(file, "}");
    blank_line(file);
    return FORMAT(out, "%s(%s);", name, arguments);
}

static void emit_lines(Writer *out, const char *const *lines) {
    for (; lines && *lines; lines++)
        line(out, "%s", *lines);
}

void emit_routine(Writer *out, const RoutineText *text) {
    const Routine *routine = &text->plan->routines[text->program];
    bool has_team = text->plan->useful_threads > 1;
    const char **calls = ARENA_NEW(out->arena, const char *, routine->kernel_count);
    for (int k = 0; k < routine->kernel_count; k++)
        calls[k] = emit_kernel(out, text, k);

    line(out, "%s {", text->head);
    emit_lines(out, text->opening);
    if (routine->is_filled) {
        line(out, "uint32_t order[%d];", routine->rows);
        line(out, "Batch filled;");
        line(out, "batch = fill_batch(batch, &filled, order, %d);", routine->rows);
    }
    for (int k = 0; k < routine->kernel_count; k++) {
        const Kernel *kernel = &routine->kernels[k];
        if (kernel->waits)
            line(out, "wait_for_team(team);");
        if (kernel->follows_fetch)
            line(out, "prefetch_batch(batch, %d);",
                 shape_size(text->plan->graph->network->blueprint.signature.input));
        if (points_at_rows(kernel))
            line(out, "const float *%s[%d];", kernel->uses[0].buffer->tensor->name,
                 routine->rows + overlaps_steps(routine));
        bool is_leaders = has_team && !kernel->shared && !points_at_rows(kernel);
        line(out, "%s%s",
             is_leaders            ? "if (team->member == 0) "
             : kernel->may_be_done ? "if (!batch->follows) "
                                   : "",
             calls[k]);
    }
    if (has_team)
        line(out, "wait_for_team(team);");
    emit_lines(out, text->closing);
    line(out, "}");
    blank_line(out);
}
