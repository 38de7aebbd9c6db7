#include "runtime/data/labels.h"

#include "runtime/data/number.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { SHORTEST_WORD = 3 };

Label label_of(const char *text) {
    Label label = {text, 0};
    return parse_number(text, '.', &label.value) ? label : name_label(text);
}

// Long codes that differ only past a double's digits stay apart, as text.
static bool goes_by_value(Label label) { return fabs(label.value) < 0x1p53; }

static bool ignores_case(const Labels *labels, const char *text) {
    return labels->any_case &&
           (strnlen(text, SHORTEST_WORD) == SHORTEST_WORD || strcasecmp(text, "no") == 0);
}

static uint64_t hash(const Labels *labels, Label label) {
    uint64_t bits = 0;
    if (goes_by_value(label)) {
        double value = label.value == 0 ? 0 : label.value;
        memcpy(&bits, &value, sizeof bits);
    } else {
        unsigned char fold = ignores_case(labels, label.text) ? 'a' - 'A' : 0;
        for (const char *c = label.text; *c; c++)
            bits = (bits ^ ((unsigned char)*c | fold)) * UINT64_C(0x100000001B3);
    }
    return (bits ^ bits >> 32) * UINT64_C(0x9E3779B97F4A7C15) >> 32;
}

static bool are_same(const Labels *labels, Label a, Label b) {
    if (goes_by_value(a) || goes_by_value(b))
        return a.value == b.value;
    return (ignores_case(labels, a.text) ? strcasecmp(a.text, b.text) : strcmp(a.text, b.text)) ==
           0;
}

// The slot that holds the label, or the empty one where it would go.
static int *find_slot(const Labels *labels, Label label) {
    for (size_t place = hash(labels, label);; place++) {
        int *slot = &labels->slots[place & (labels->slot_count - 1)];
        if (!*slot || are_same(labels, labels->items[*slot - 1], label))
            return slot;
    }
}

int labels_find(const Labels *labels, Label label) {
    return labels->count ? *find_slot(labels, label) - 1 : -1;
}

int labels_add(Labels *labels, Label label) {
    label.text = arena_text(labels->arena, label.text, strlen(label.text));
    ARENA_PUSH(labels->arena, labels->items, labels->count, label);
    int unplaced = labels->count - 1;
    if (2 * (size_t)labels->count > labels->slot_count) {
        labels->slot_count = labels->slot_count ? 2 * labels->slot_count : 8;
        labels->slots = ARENA_NEW(labels->arena, int, labels->slot_count);
        unplaced = 0;
    }
    for (int i = unplaced; i < labels->count; i++) {
        int *slot = find_slot(labels, labels->items[i]);
        *slot = *slot ? *slot : i + 1;
    }
    return labels->count - 1;
}

Labels *labels_from(Arena *arena, const char *const *texts, int count, bool any_case) {
    Labels *labels = ARENA_NEW(arena, Labels, 1);
    *labels = (Labels){.arena = arena, .any_case = any_case};
    for (int i = 0; i < count; i++)
        labels_add(labels, label_of(texts[i]));
    return labels;
}

static int compare_texts(const void *a, const void *b, void *items) {
    const Label *labels = items;
    return strcmp(labels[*(const int *)a].text, labels[*(const int *)b].text);
}

static int compare_values(const void *a, const void *b, void *items) {
    const Label *labels = items;
    double x = labels[*(const int *)a].value, y = labels[*(const int *)b].value;
    return x == y ? compare_texts(a, b, items) : x < y ? -1 : 1;
}

int *labels_order(const Labels *labels) {
    int *order = ARENA_NEW(labels->arena, int, labels->count);
    bool all_numbers = true;
    for (int i = 0; i < labels->count; i++) {
        order[i] = i;
        all_numbers &= !isnan(labels->items[i].value);
    }
    qsort_r(order, labels->count, sizeof *order, all_numbers ? compare_values : compare_texts,
            labels->items);
    return order;
}

const char **labels_texts(const Labels *labels) {
    const char **texts = ARENA_NEW(labels->arena, const char *, labels->count);
    for (int i = 0; i < labels->count; i++)
        texts[i] = labels->items[i].text;
    return texts;
}
