// The parts of a statement as checked values. Each function reports what is wrong with them.
#ifndef COMPILER_FRONT_ARGUMENTS_H
#define COMPILER_FRONT_ARGUMENTS_H

#include "compiler/front/checker.h"

// The values that something may take: some words, which count from 0, or else some numbers.
typedef struct {
    const char *words[5]; // up to a null
    double low, high;
    bool whole;
    const char *text; // for numbers that need not be whole: "a number above 0"
} Domain;

extern const Domain boolean_values, positive_values, non_negative_values, fraction_values;

// A named argument. A list of them ends with one that has no name.
typedef struct {
    const char *name;
    const Domain *domain;
    double fallback; // NAN if it must be given
} Slot;

constexpr int MOST_SLOTS = 8;

// Whether the keyword stands bare, with between `fewest` and `most` operands after it.
bool check_operands(Checker *checker, const Statement *statement, int fewest, int most,
                    const char *example);
// The operand of a statement such as `epochs 10`; null if the statement is null or faulty.
const Node *sole_operand(Checker *checker, const Statement *statement, const char *example);
bool check_no_arguments(Checker *checker, const Node *node);

// Leaves `value` alone on failure. `what` is for messages: "`rate`", "the number of units".
bool read_value(Checker *checker, const Node *node, const char *what, const Domain *domain,
                double *value);

// Sets given[i] to the argument for names[i], or null. The first `positional` may go unnamed.
bool bind_arguments(Checker *checker, const Node *call, const char *callee, Words names,
                    int positional, const Node **given);

// Fills `values` from the call's arguments, and from the fallbacks.
bool read_arguments(Checker *checker, const Node *call, const char *callee, const Slot *slots,
                    double *values);

// The index of the word, or -1.
int find_word(Words words, const char *word);

#endif
