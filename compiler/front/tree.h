// The syntax tree. It gives no word a meaning: `dense 64(init = he) relu` is three terms.
#ifndef COMPILER_FRONT_TREE_H
#define COMPILER_FRONT_TREE_H

#include "compiler/front/diagnostics.h"

typedef enum { NODE_WORD, NODE_NUMBER, NODE_SHAPE, NODE_STRING, NODE_OPERATOR } NodeKind;

typedef struct {
    struct Node **items;
    int count;
} Nodes;

typedef struct Node {
    NodeKind kind;
    const char *text;        // as written; for a string, its value
    Span span;               // of that token
    Span whole;              // with its arguments
    Nodes arguments;         // those in parentheses after it, or an operator's operands
    bool is_call;            // whether parentheses follow it
    const struct Node *name; // the `rate` of `rate = 0.1`, or a column's name
    int depth;
} Node;

typedef struct {
    Span span;
    const Node *label;
    Nodes terms; // the keyword, then its operands
    bool has_block;
    Nodes columns;    // in that block
    const Node *body; // of a definition
    // It has an error that has been reported, so nothing may be concluded from what it lacks. Its
    // terms are then the words that it starts with, if any.
    bool broken;
} Statement;

typedef struct {
    Statement *statements;
    int count;
} Tree;

Nodes nodes_append(Arena *arena, Nodes nodes, Node *node);
Node *node_with_arguments(Node *node, Nodes arguments, Span whole);
// `left` is null for a sign. A sign before a number becomes part of it.
Node *node_operation(Arena *arena, Node *left, Node *symbol, Node *right);

// Whether it is this word, with no parentheses after it.
bool is_word(const Node *node, const char *word);
const char *keyword_of(const Statement *statement); // "" if it has none

// In one spelling, with parentheses around every inner operation: "x * (1 + exp(x))".
void node_spell(const Node *node, FILE *stream);

void tree_dump(const Tree *tree, FILE *stream);

#endif
