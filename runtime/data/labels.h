// A set of categories, classes or names, each with the index at which it was added. Numbers are
// the same if their values are, so 1, +1 and 1.0 are one label. So are ü and u with a
// combining diaeresis, as macOS writes it.
#ifndef RUNTIME_DATA_LABELS_H
#define RUNTIME_DATA_LABELS_H

#include "runtime/support/memory.h"

#include <math.h>

typedef struct {
    const char *text;
    double value; // NaN if it is no number
} Label;

// One way to write a label.
typedef struct {
    Label label;
    int index;
} Spelling;

// `(Labels){.arena = arena}` is an empty set.
typedef struct {
    Arena *arena;
    bool any_case; // whether letter case is ignored in words; codes such as Aa and AA stay apart
    Label *items;
    int count;
    Spelling *spellings; // each item as it was given, and in its normal form if that differs
    int spelling_count;
    int *slots; // a hash table of places in `spellings` + 1
    size_t slot_count;
} Labels;

// A label that is a number if its text reads as one.
Label label_of(const char *text);
// A label that is compared as text, whatever it reads as.
static inline Label name_label(const char *text) { return (Label){text, NAN}; }

// -1 if it is absent.
int labels_find(const Labels *labels, Label label);
// Adds a copy, even if the label is there already; labels_find gives the earliest.
int labels_add(Labels *labels, Label label);
Labels *labels_from(Arena *arena, const char *const *texts, int count, bool any_case);

// The indices in order: by value if all are numbers, and else by text.
int *labels_order(const Labels *labels);
const char **labels_texts(const Labels *labels);

#endif
