// From text to a tree: what surrounds the lexer and the parser of grammar/.
#ifndef COMPILER_FRONT_PARSE_H
#define COMPILER_FRONT_PARSE_H

#include "compiler/front/tree.h"

// Parses diagnostics->text. A line with a syntax error becomes a broken statement. Returns false
// if the text is past a limit, and the tree is then of no use.
bool parse(Diagnostics *diagnostics, Tree *tree);

// The rest is for the grammar's actions.

typedef struct {
    int kind;
    Span span;
    bool closed; // for an opening bracket: whether its partner ever comes
} Token;

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    Tree *tree;
    Token *tokens;
    int token_count, next;
    bool in_unclosed_block;
} Parser;

void add_statement(Parser *parser, Statement statement, Span span);
void add_broken_statement(Parser *parser, Span span);

// Reports the token that was read last, and skips what is left of its line. `expected` is null
// where the statement could have ended.
void report_syntax_error(Parser *parser, const char *expected);

#endif
