// What a network lowers to: programs, each a flat list of steps over tensors. A step is one line of
// index notation, such as
//
//     z[r,o] = sum over i of x[r,i] * w[o,i]
//
// and says nothing of layouts, tiles or vectors.
#ifndef COMPILER_LOWER_GRAPH_H
#define COMPILER_LOWER_GRAPH_H

#include "compiler/front/network.h"

#include <stdio.h>

// r: a row of the batch; o, i: an output or input unit or channel; y, x: a place in an image;
// v, u: a place in a window.
typedef enum { AXIS_R, AXIS_O, AXIS_I, AXIS_Y, AXIS_X, AXIS_V, AXIS_U, AXES, NO_AXIS = AXES } Axis;

typedef unsigned AxisSet;

static inline bool has_axis(AxisSet set, Axis axis) { return set >> axis & 1; }
static inline int axis_count(AxisSet set) { return __builtin_popcount(set); }
static inline Axis first_axis(AxisSet set) { return (Axis)__builtin_ctz(set); } // of one or more
static inline char axis_letter(Axis axis) { return "roiyxvu"[axis]; }

// Activations are rows x channels x height x width, and weights outputs x inputs x height x width.
constexpr int DIMS = 4;

typedef struct Tensor {
    int id;
    const char *name;
    int extents[DIMS];
    bool has_rows;
    bool persistent;              // it outlives a call, as parameters and sums of gradients do
    int parameter;                // its index in the blueprint, or NO_PARAMETER
    int moments;                  // the optimizer's tensors that lie behind it
    bool updated;                 // by the optimizer
    bool decays;                  // l2 applies to it
    bool cancels;                 // out of the loss, so its gradient is 0 and not rounding noise
    bool packed;                  // its elements are bits, not numbers
    double density;               // a guess at the share of its elements that are not 0
    int *operands, operand_count; // those that read it
} Tensor;

// Dimension d is indexed by offsets[d] plus the sum of factors[d][axis] * axis. An axis of extent
// 1 has no factor. The first two dimensions only ever have one of r, o and i, with factor 1.
typedef struct {
    Tensor *tensor;
    int factors[DIMS][AXES], offsets[DIMS];
    int extents[AXES]; // 0 for an axis that it does not use
} Access;

typedef enum {
    OPERAND_TENSOR,
    OPERAND_ROW_SHARE, // 1 / the rows in the step
    OPERAND_ROW_COUNT, // in this call
    OPERAND_POSITION,  // the index of the access's first dimension
    OPERAND_RANDOM,    // uniform in [0, 1), drawn from that index and `stream`
} OperandKind;

// In a step's formula, argument n is operand n of the graph.
typedef struct {
    OperandKind kind;
    Access access;
    int stream;
} Operand;

typedef enum {
    STEP_SET,      // result = formula
    STEP_ADD,      // result += formula, where several indices may meet in one element
    STEP_UPDATE,   // the formula is a gradient, and the optimizer moves the result by it
    STEP_CLEAR,    // result = 0
    STEP_EXCHANGE, // result = its sum over machines
    STEP_RECEIVE,  // result = what comes through the port
    STEP_DELIVER,  // the "result" goes out through the port
} StepKind;

typedef enum {
    PORT_INPUTS,
    PORT_TARGETS,
    PORT_INPUTS_AS_TARGETS,
    PORT_ROW_WEIGHTS,
    PORT_ROW_SHARES, // 1 / the rows in the step, or 0 for one that only fills the batch
    PORT_SEED,       // which output to differentiate
    PORT_OUTPUTS,
    PORT_ROW_LOSSES,
    PORT_LOSS,
    PORT_INPUT_GRADIENTS,
} Port;

typedef enum {
    REDUCE_SUM,
    REDUCE_MAX,
    REDUCE_HALVES, // the formula multiplies two packed operands, part by part
    REDUCE_BYTES,  // likewise; the first operand's bytes are unsigned, and the second's signed
} Reduction;

typedef struct {
    StepKind kind;
    Access result;
    Port port;

    const Expr *formula;
    int *operands, operand_count; // the formula's arguments
    int extents[AXES];            // 1 for an axis that it does not use
    AxisSet reduced;              // the axes that the result lacks
    Reduction reduction;

    int layer;         // the index of the layer that it came from; the loss counts as one more
    bool weighs;       // it is one of the three products of a layer with a weight matrix
    const Expr *slope; // if set, the result's derivative by the only operand
} Step;

typedef enum {
    PROGRAM_LEARN,
    PROGRAM_UPDATE,
    PROGRAM_INFER,
    PROGRAM_INFER_ONE,
    PROGRAM_DIFFERENTIATE,
    PROGRAM_KINDS
} ProgramKind;

extern const char *const program_names[PROGRAM_KINDS];

typedef struct {
    int rows;       // the most that a call takes
    bool is_filled; // a short batch is made up to that many, so no loop counts its rows
    Step **steps;
    int step_count; // 0 if the graph has no such program
} Program;

// Each quantised layer has three more parameters, of which the first two have an entry for each
// input channel. While ranges are measured, those two gather its highest and negated lowest input.
enum { INPUT_FACTOR, INPUT_SHIFT, OUTPUT_GAIN, QUANTISER_PARAMETERS };

typedef struct {
    const int *first_parameter; // by layer, or NO_PARAMETER; null if no layer is quantised
    bool measuring;
} Quantisation;

typedef struct {
    Arena *arena;
    ExprPool *pool;
    const Network *network;
    bool distributed; // a sum over rows is a sum over machines too
    Quantisation quantisation;
    bool uses_bf16;
    Tensor **tensors, **parameters;
    int tensor_count;
    Operand *operands;
    int operand_count;
    Program programs[PROGRAM_KINDS];
} Graph;

static inline bool step_computes(const Step *step) { return step->kind <= STEP_UPDATE; }

static inline bool step_packs_halves(const Step *step) {
    return step_computes(step) && step->formula->op == OP_PACK_HALVES;
}

// A map computes each element of its result from operands at one index.
bool step_is_map(const Step *step);
double step_points(const Step *step); // the product of its extents
bool step_reads(const Graph *graph, const Step *step, const Tensor *tensor);

constexpr int ANY_LAYER = -1;
// The multiplications and additions of the products with weights, for each row.
double program_flops(const Graph *graph, ProgramKind kind, int layer);

AxisSet access_axes(const Access *access);
// The axis that alone indexes a dimension, or NO_AXIS.
Axis access_axis(const Access *access, int dim);
// Which of the first two dimensions the axis indexes, or -1.
int access_dim(const Access *access, Axis axis);
// The tensor that an operand reads, or null.
const Access *operand_access(const Graph *graph, int operand);
double tensor_size(const Tensor *tensor);
static inline double size_with_moments(const Tensor *tensor) {
    return tensor_size(tensor) * (1 + tensor->moments);
}

const char *step_text(const Graph *graph, const Step *step);
void dump_steps(const Graph *graph, FILE *out);

#endif
