// The descriptor that generated code fills in: the runtime's only view of a network.
#ifndef RUNTIME_COMPILED_H
#define RUNTIME_COMPILED_H

#include "runtime/blueprint.h"
#include "runtime/panels.h"
#include "runtime/step.h"

// Where a parameter lies in the network's memory. Walking `extents` in row-major order visits the
// elements in PyTorch's order; element (a, b, c, d) is at offset + place_along(0, a) + ... floats.
// The floats between elements are padding, and may hold anything.
typedef struct {
    size_t offset;
    int extents[4];
    size_t strides[4];
    int moments;          // the optimizer's tensors for it, laid out alike
    size_t moment_stride; // moment m (from 1) lies m * moment_stride floats further on
    Panels panels[4];
} Placement;

static inline size_t place_along(const Placement *placement, int dim, size_t index) {
    Panels panels = placement->panels[dim];
    return panels.width ? in_panels(index, panels.width, panels.stride)
                        : index * placement->strides[dim];
}

typedef struct {
    Blueprint blueprint;
    const Placement *placements; // one for each of the blueprint's parameters

    const char *isa;
    bool (*cpu_is_able)(void); // ask before calling anything else
    const char *untrainable;   // why it can have no `learn`, as for a hidden step layer
    bool uses_bf16;            // false if it was asked for and the instruction set lacks it
    bool distributed;          // compiled with --mpi
    int useful_threads;        // how many threads pay; if 1, the code ignores its Team

    // Each function works in one block of this many floats, zeroed and aligned to 64 bytes at the
    // start. Between steps, only the parameters and their moments in it matter, unless
    // a batch says that it `follows`.
    size_t memory_floats;

    // Takes 1 to learn_rows rows (0 too if distributed), and returns to member 0 their part of the
    // step's loss. If `update` is NULL the batch is a whole step, and the weights move. Otherwise
    // gradients add up until `update` sums them over machines, applies them and clears them.
    int learn_rows;
    float (*learn)(float *memory, const Batch *batch, const Pace *pace, const Team *team);
    void (*update)(float *memory, const Pace *pace, const Team *team);

    // Takes 1 to infer_rows rows, and writes output_width floats and one unweighted loss for each.
    // A loss means nothing if its row has no target.
    int infer_rows;
    void (*infer)(float *memory, const Batch *batch, float *outputs, float *losses,
                  const Team *team);
} CompiledNetwork;

#endif
