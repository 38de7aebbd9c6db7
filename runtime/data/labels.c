#include "runtime/data/labels.h"

#include "runtime/data/number.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <utf8proc.h>

constexpr int SHORTEST_WORD = 3;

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
        if (!*slot || are_same(labels, labels->spellings[*slot - 1].label, label))
            return slot;
    }
}

static int find_spelling(const Labels *labels, Label label) {
    int slot = labels->count ? *find_slot(labels, label) : 0;
    return slot ? labels->spellings[slot - 1].index : -1;
}

static char *composed(const char *text, utf8proc_option_t options) {
    utf8proc_uint8_t *result = nullptr;
    utf8proc_map((const utf8proc_uint8_t *)text, 0, &result,
                 UTF8PROC_NULLTERM | UTF8PROC_STABLE | UTF8PROC_COMPOSE | options);
    return (char *)result;
}

// To be freed. Null for ASCII, whose letter case the table itself sees to.
static char *normal_form(const Labels *labels, const char *text) {
    const char *end = text;
    while (*end && isascii((unsigned char)*end))
        end++;
    char *form = *end ? composed(text, 0) : nullptr;
    if (!form || !ignores_case(labels, form))
        return form;
    free(form);
    return composed(text, UTF8PROC_CASEFOLD);
}

// Nearly every cell is spelled as its label was, and so needs no normal form.
int labels_find(const Labels *labels, Label label) {
    int index = find_spelling(labels, label);
    char *form = index < 0 ? normal_form(labels, label.text) : nullptr;
    if (form)
        index = find_spelling(labels, name_label(form));
    free(form);
    return index;
}

static void add_spelling(Labels *labels, Label label) {
    ARENA_PUSH(labels->arena, labels->spellings, labels->spelling_count,
               (Spelling){label, labels->count - 1});
    int unplaced = labels->spelling_count - 1;
    if (2 * (size_t)labels->spelling_count > labels->slot_count) {
        labels->slot_count = labels->slot_count ? 2 * labels->slot_count : 8;
        labels->slots = ARENA_NEW(labels->arena, int, labels->slot_count);
        unplaced = 0;
    }
    for (int i = unplaced; i < labels->spelling_count; i++) {
        int *slot = find_slot(labels, labels->spellings[i].label);
        *slot = *slot ? *slot : i + 1;
    }
}

int labels_add(Labels *labels, Label label) {
    label.text = arena_text(labels->arena, label.text, strlen(label.text));
    ARENA_PUSH(labels->arena, labels->items, labels->count, label);
    add_spelling(labels, label);
    char *form = normal_form(labels, label.text);
    if (form && strcmp(form, label.text) != 0)
        add_spelling(labels, name_label(arena_text(labels->arena, form, strlen(form))));
    free(form);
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
