// What the passes from tree to network share, in the order in which they run. A pass that meets an
// error reports it and leaves what it could not work out as unknown, which later passes skip.
#ifndef COMPILER_FRONT_CHECKER_H
#define COMPILER_FRONT_CHECKER_H

#include "compiler/front/network.h"
#include "compiler/front/tree.h"

typedef enum { DEFINES_ACTIVATION, DEFINES_LOSS } DefinitionKind;

typedef struct {
    DefinitionKind kind;
    const char *name;
    const Statement *statement;
    bool built_in, used;
    enum { UNREAD, BEING_READ, READ } state;
    Words parameters;    // x, or y and t, and then the rest
    double *defaults;    // for each parameter; NAN if it has none
    const Expr *formula; // with argument n for parameter n; null after an error
    int node_count;
    const char *spelling; // made when first needed
} Definition;

// A layer, with what only the checks need to know of it.
typedef struct {
    const Statement *statement;
    const Definition *activation; // null for softmax, and after an error
    Span activation_span;         // of the whole statement, if none is written
    bool understood;              // its kind and its activation are known
} LayerSource;

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    Network *network;
    bool for_training;

    Definition *definitions; // the prelude's first
    int definition_count;
    int inlined_nodes, nesting; // so far, to be held against their limits
    const Statement **settings; // the statements that may stand only once
    int setting_count;
    LayerSource *sources; // for each layer
    int source_count;
    Parameter *parameters;
    int parameter_count;
    const Definition *loss; // null for the cross-entropies, and after an error
    const Definition *output_activation;
} Checker;

static inline bool is_known(Shape shape) { return shape.rank > 0; }

// statements.c
bool sort_statements(Checker *checker, const Tree *tree); // false past a limit
const Statement *find_setting(const Checker *checker, const char *keyword);

// name.c
void read_name(Checker *checker, const char *path);
// Whether the word may reach generated C as a name. `what` is, for example, "a label".
bool check_plain_name(Checker *checker, const Node *word, const char *what);

// columns.c
void read_input(Checker *checker);
void read_target(Checker *checker);

// layers.c
void read_layers(Checker *checker);
void list_layer_keywords(Arena *arena, Words *words);
const char *spell_architecture(Arena *arena, const Network *network);

// settings.c
void read_settings(Checker *checker);
void list_setting_keywords(Arena *arena, Words *words);

// objective.c
void read_objective(Checker *checker);
bool output_is_bounded(const Signature *signature); // on either side
void choose_target_scale(Checker *checker);         // once the settings are read

// learning.c
void check_learning(Checker *checker);

#endif
