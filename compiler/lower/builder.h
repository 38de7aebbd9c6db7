// The words in which layers, losses and gradients are written. Axes find their extents in the
// tensors that they index, and an axis that the result lacks is summed over.
#ifndef COMPILER_LOWER_BUILDER_H
#define COMPILER_LOWER_BUILDER_H

#include "compiler/lower/graph.h"

typedef struct {
    Graph *graph;
    ExprPool *pool;
    Program *program;
    bool training; // dropout drops, and batch_norm uses the batch's statistics

    int layer;
    const char *prefix; // of the names of new tensors
} Builder;

// These need a Builder called `b`.
#define NUMBER(value) expr_constant(b->pool, value)
#define APPLY(op, ...) EXPR(b->pool, op, __VA_ARGS__)
#define ADD(x, y) APPLY(OP_ADD, x, y)
#define SUBTRACT(x, y) APPLY(OP_SUBTRACT, x, y)
#define MULTIPLY(x, y) APPLY(OP_MULTIPLY, x, y)
#define DIVIDE(x, y) APPLY(OP_DIVIDE, x, y)

Tensor *new_tensor(Builder *b, const char *name, const int extents[DIMS], bool has_rows);
Tensor *new_activations(Builder *b, const char *role, Shape shape);
Tensor *new_per_row(Builder *b, const char *role); // one value for each row
Tensor *new_scalar(Builder *b, const char *name);
Tensor *new_like(Builder *b, const char *role, const Tensor *model);
// Made on first use. Its extents may split PyTorch's dimensions, but keep their order.
Tensor *parameter(Builder *b, int index, const int extents[DIMS]);

// A dimension with NO_AXIS is read at 0.
Access at(Tensor *tensor, Axis first, Axis second, Axis third, Axis fourth);
// Activations as [r,o,y,x], and anything else as [o,i,v,u].
Access whole(Tensor *tensor);
// Each window of an image that slides to give `places`: [r, channel, stride y + v, stride x + u].
Access windows(Tensor *image, Axis channel, int window_height, int window_width, int stride,
               Shape places);

// The access with one axis cut down to `extent`, and moved on by `offset`.
Access narrowed(Access access, Axis axis, int extent, int offset);

const Expr *element(Builder *b, Access access);
const Expr *value_of(Builder *b, Tensor *tensor); // the element of the whole
const Expr *row_share(Builder *b);
const Expr *rows_in_call(Builder *b);
const Expr *position_along(Builder *b, Axis axis, int extent);
const Expr *window_position(Builder *b, int height, int width);
const Expr *random_draw(Builder *b, const Tensor *activations, int stream);
// One of the network's own formulas, applied to the graph's values.
const Expr *call(Builder *b, const Expr *formula, const Expr *first, const Expr *second);

// Makes a step without placing it in the program. `reach` may give axes that nothing else does.
Step *new_step(Builder *b, StepKind kind, Access result, const Expr *formula, const Access *reach);
void insert_step(Builder *b, int position, Step *step);
Step *last_step(Builder *b);

// Each of these appends a step, and returns its result.
Tensor *append_step(Builder *b, Step *step);
Tensor *assign(Builder *b, Tensor *result, const Expr *formula);
Tensor *assign_largest(Builder *b, Tensor *result, const Expr *formula);
Tensor *transfer(Builder *b, StepKind kind, Tensor *tensor, Port port);
Tensor *clear(Builder *b, Tensor *tensor);

// If the last step summed over rows, and other machines hold rows too, adds theirs.
void exchange_if_over_rows(Builder *b);

#endif
