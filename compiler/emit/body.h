// What the parts of the kernel emitter share while they write one function's body.
#ifndef COMPILER_EMIT_BODY_H
#define COMPILER_EMIT_BODY_H

#include "compiler/emit/writer.h"
#include "compiler/plan/plan.h"

// What a kernel may need beside its buffers, in the order of its parameters.
typedef enum {
    CONTEXT_ROWS,
    CONTEXT_BATCH,
    CONTEXT_PACE,
    CONTEXT_TEAM,
    CONTEXT_CLAIMS,
    CONTEXT_DESTINATION,
    CONTEXT_KINDS
} Context;

typedef struct {
    const char *text, *name;
} NamedValue;

typedef struct {
    Writer *out;
    const Plan *plan;
    const Routine *routine;
    const Kernel *kernel;
    const char **buffer_names; // one for each of the kernel's uses
    bool needs[CONTEXT_KINDS];
    // For each open loop over tiles: a number that divides its variable, and its first value.
    int alignments[AXES], firsts[AXES];

    NamedValue *values; // the variables in scope
    int value_count;
} Body;

// One vector of a tile: how far it lies, in elements, from each loop's variable.
typedef struct {
    int shifts[AXES + 1];
    const char *walkers[AXES + 1]; // or a variable that holds that distance
    const char **results;          // by stage: the variable that holds it, once it is computed
} Point;

// routine.c: the function around a body.
// The name of the context's parameter, which the kernel then takes.
const char *use_context(Body *body, Context context);
const char *buffer_name(const Body *body, const Buffer *buffer);
// "rows", or a number where the routine always has that many.
const char *row_count(Body *body);
// In a shared kernel: declares the member's share of the work; skips a task whose middle, by the
// same measure, lies outside it.
void declare_share(Body *body, const char *work);
void skip_others_tasks(Body *body, const char *middle);

// bounds.c: the ends of loops.
int unit_of(const Body *body, Axis axis);             // the elements in one unit of an axis
bool may_fall_short(const Body *body, Axis axis);     // of its extent, in a short batch
const char *axis_end(Body *body, Axis axis, int end); // `end`, or the end of a short batch
// Where a loop over an axis starts and stops, within the block if the axis is blocked.
const char *loop_start(Body *body, Axis axis);
const char *loop_limit(Body *body, Axis axis, int end);
const char *more_blocks_text(Body *body); // in a sum that goes in blocks: true before the last

// elements.c: where things lie in buffers.
const char *term_text(Body *body, long factor, const char *variable);
const char *sum_text(Body *body, const char *a, const char *b); // either may be empty
const char *plus_constant(Body *body, const char *text, long constant);
// The sum of an access's indices, each times its dimension's stride: "272 * i + o + 8".
const char *index_text(Body *body, const Stage *stage, const Access *access, const Point *point,
                       const long strides[DIMS]);
// The offset of an index of the contiguous dimension.
const char *inner_offset_text(Body *body, const Buffer *buffer, const char *index);
// In a buffer that is in place: the pointer to the element's row.
const char *row_text(Body *body, const Stage *stage, const Access *access, const Point *point);
const char *element_text(Body *body, const Stage *stage, const Access *access, const Point *point);

// slab.c: the same, for the operand that the kernel keeps in slabs.
const char *slab_element_text(Body *body, const Point *point);

// values.c: formulas at a point.
void forget_values(Body *body);
const char *name_value(Body *body, const char *text);
// Whether the lanes hold neighbouring elements of the access, and not one element all alike.
bool runs_along_lanes(const Body *body, const Stage *stage, const Access *access);
const char *load_text(Body *body, const Stage *stage, const Access *access, const Point *point);
const char *formula_text(Body *body, const Stage *stage, const Point *point);
// The stage's formula added to, or compared with, an accumulator.
const char *accumulation_text(Body *body, const Stage *stage, const Point *point, const char *sum);

void emit_nest(Body *body);     // nest.c: a kernel that computes
void emit_movement(Body *body); // movement.c: any other

#endif
