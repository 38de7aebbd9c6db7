// From expressions of the tree to formulas, with calls inlined. Errors are reported, and give null.
#ifndef COMPILER_FRONT_FORMULA_H
#define COMPILER_FRONT_FORMULA_H

#include "compiler/front/checker.h"

// How many of its parameters are variables: x, or y and t.
static inline int variable_count(DefinitionKind kind) { return kind == DEFINES_LOSS ? 2 : 1; }

// An expression in the body of `scope`.
const Expr *read_formula(Checker *checker, const Node *node, const Definition *scope);

// An expression with no variable, finite as a float.
bool read_constant(Checker *checker, const Node *node, double *value);

// The formula of a term such as `leaky_relu(0.1)` in a statement. `text` gets its fixed spelling,
// "leaky_relu(slope = 0.1)".
const Expr *read_use(Checker *checker, const Node *term, Definition *definition, const char **text);

#endif
