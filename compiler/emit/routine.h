// A routine as C: a function for each kernel, and the calls that run them in order.
#ifndef COMPILER_EMIT_ROUTINE_H
#define COMPILER_EMIT_ROUTINE_H

#include "compiler/emit/writer.h"
#include "compiler/plan/plan.h"

typedef struct {
    const Plan *plan;
    ProgramKind program;
    const char *prefix; // of its functions' names
    const char *head;   // of the function that makes the calls, such as "static void infer(...)"
    // Lines to stand before and after the calls, or null. Between them and the head they must
    // declare what the calls use: `scratch`, `memory`, `rows`, `batch`, `pace`, `team`, and the
    // destinations `outputs`, `losses`, `loss` and `gradients`.
    const char *const *opening, *const *closing;
    bool constant_parameters; // each is an array called PREFIX_NAME, and there is no `memory`
    // Other files, that take their share of the long kernels so as to be compiled side by side.
    Writer *annexes;
    int annex_count;
} RoutineText;

void emit_routine(Writer *out, const RoutineText *text);

#endif
