// `input` and `target`: a shape, or declared columns.
#include "compiler/front/arguments.h"
#include "compiler/front/shape.h"
#include "compiler/front/spell.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *key;
    const Node *node;
} Entry;

static int compare_entries(const void *a, const void *b) {
    const Entry *first = a, *second = b;
    int order = strcmp(first->key, second->key);
    return order ? order : first->node->span.start - second->node->span.start;
}

static bool check_distinct(Checker *checker, Entry *entries, int count, const char *what) {
    bool distinct = true;
    qsort(entries, count, sizeof *entries, compare_entries);
    for (int i = 1; i < count; i++)
        if (strcmp(entries[i - 1].key, entries[i].key) == 0)
            distinct = report(checker->diagnostics, entries[i].node->span,
                              "the %s `%s` is declared twice", what, entries[i].node->text);
    return distinct;
}

// 1, +1 and 1.0 are one category. Longer numbers than a double tells apart are compared as text.
static const char *category_key(Arena *arena, const Node *node) {
    constexpr int EXACT_DIGITS = 15;
    bool by_value = node->kind == NODE_NUMBER && strlen(node->text) <= EXACT_DIGITS;
    return by_value ? spell_number(arena, strtod(node->text, nullptr)) : node->text;
}

static bool read_categories(Checker *checker, const Node *type, Nodes values, int fewest,
                            Column *column) {
    if (values.count < fewest || values.count > CATEGORY_LIMIT) {
        report(checker->diagnostics, type->whole, "this column needs from %d to %d categories",
               fewest, CATEGORY_LIMIT);
        return hint(checker->diagnostics, "list them like `category(\"no\", \"yes\")`");
    }
    const char **categories = ARENA_NEW(checker->arena, const char *, values.count);
    Entry *entries = ARENA_NEW(checker->arena, Entry, values.count);
    bool valid = true;
    for (int i = 0; i < values.count; i++) {
        const Node *value = values.items[i];
        if (value->kind == NODE_OPERATOR || value->is_call) {
            report(checker->diagnostics, value->whole, "a category is a string, number or word");
            valid = hint(checker->diagnostics, "put it in quotes");
        }
        categories[i] = value->text;
        entries[i] = (Entry){category_key(checker->arena, value), value};
    }
    column->categories = categories;
    column->category_count = values.count;
    return valid && check_distinct(checker, entries, values.count, "category");
}

static bool read_options(Checker *checker, const Node *type, Nodes options, bool is_target,
                         Column *column) {
    static const Domain mean = {.words = {"mean"}}, zeros = {.words = {"zeros"}};
    constexpr int ABSENT = -1;
    static const Slot number_slots[] = {{"missing", &mean, ABSENT}, {0}};
    static const Slot category_slots[] = {
        {"missing", &zeros, ABSENT}, {"unknown", &zeros, ABSENT}, {0}};
    if (is_target && options.count > 0) {
        report(checker->diagnostics, type->whole, "a target takes no `missing` or `unknown`");
        return hint(checker->diagnostics, "rows that lack a target are skipped");
    }
    double values[MOST_SLOTS] = {ABSENT, ABSENT};
    const Slot *slots = strcmp(type->text, "number") == 0 ? number_slots : category_slots;
    bool valid = read_arguments(checker, &(Node){.arguments = options}, type->text, slots, values);
    column->fill_missing = values[0] != ABSENT;
    column->accept_unknown = values[1] != ABSENT;
    return valid;
}

static bool read_column(Checker *checker, const Node *type, bool is_target, Column *column) {
    static const Domain types = {.words = {"number", "category"}};
    double is_category = 0;
    column->name = type->name->text;
    if (!read_value(checker, type, "a column's type", &types, &is_category))
        return false;
    Nodes values = {}, options = {};
    for (int i = 0; i < type->arguments.count; i++) {
        Node *argument = type->arguments.items[i];
        Nodes *list = is_category && !argument->name ? &values : &options;
        *list = nodes_append(checker->arena, *list, argument);
    }
    bool valid = read_options(checker, type, options, is_target, column);
    return (!is_category || read_categories(checker, type, values, is_target ? 2 : 1, column)) &&
           valid;
}

// Null if any column has an error.
static Column *read_block(Checker *checker, const Statement *statement, bool is_target) {
    Nodes terms = statement->terms, types = statement->columns;
    if (terms.count > 1 || terms.items[0]->is_call) {
        report(checker->diagnostics, terms.items[terms.count - 1]->whole,
               "only `{` may stand between `%s` and its columns", keyword_of(statement));
        return nullptr;
    }
    if ((types.count == 0 && !statement->broken) || types.count > COLUMN_LIMIT) {
        report(checker->diagnostics, terms.items[0]->span, "`%s` needs from 1 to %d columns",
               keyword_of(statement), COLUMN_LIMIT);
        return nullptr;
    }
    Column *columns = ARENA_NEW(checker->arena, Column, types.count);
    bool valid = !statement->broken;
    for (int i = 0; i < types.count; i++)
        valid &= read_column(checker, types.items[i], is_target, &columns[i]);
    return valid ? columns : nullptr;
}

// Over both blocks, since a target that is also an input would give the answer away.
static void check_column_names(Checker *checker) {
    const Statement *blocks[] = {find_setting(checker, "input"), find_setting(checker, "target")};
    Entry *entries = nullptr;
    int count = 0;
    for (int b = 0; b < COUNT_OF(blocks); b++)
        for (int i = 0; blocks[b] && i < blocks[b]->columns.count; i++) {
            const Node *name = blocks[b]->columns.items[i]->name;
            ARENA_PUSH(checker->arena, entries, count, (Entry){name->text, name});
        }
    if (entries)
        check_distinct(checker, entries, count, "column");
}

static bool read_shape(Checker *checker, const Node *node, Shape *shape) {
    static const Domain widths = {.low = 1, .high = UNIT_LIMIT, .whole = true};
    double sizes[3] = {1, 1, 1};
    int rank = 0;
    if (node->kind != NODE_SHAPE) {
        if (!read_value(checker, node, "the input's width", &widths, &sizes[rank++]) ||
            !check_no_arguments(checker, node))
            return false;
    } else {
        for (const char *at = node->text; at; at = strpbrk(at, "0123456789")) {
            if (rank == COUNT_OF(sizes))
                return report(checker->diagnostics, node->span, "a shape is N, CxL or CxHxW");
            sizes[rank++] = (double)strtoull(at, (char **)&at, 10);
        }
    }
    double units = sizes[0] * sizes[1] * sizes[2];
    if (units < 1 || units > UNIT_LIMIT)
        return report(checker->diagnostics, node->span, "the input must have from 1 to %d values",
                      UNIT_LIMIT);
    *shape = (Shape){rank, (int)sizes[0], rank == 3 ? (int)sizes[1] : 1,
                     rank > 1 ? (int)sizes[rank - 1] : 1};
    return true;
}

static void report_no_input(Checker *checker) {
    const Statement *first = checker->source_count ? checker->sources[0].statement : nullptr;
    if (first && first->broken)
        return; // it may be the input
    report(checker->diagnostics, first ? first->span : (Span){}, "the network has no input");
    hint(checker->diagnostics, "start with a line like `input 4` or `input 1x28x28`");
}

void read_input(Checker *checker) {
    Signature *signature = &checker->network->blueprint.signature;
    const Statement *statement = find_setting(checker, "input");
    if (!statement) {
        report_no_input(checker);
    } else if (!statement->has_block) {
        const Node *shape = sole_operand(checker, statement, "input 1x28x28");
        if (shape)
            read_shape(checker, shape, &signature->input);
    } else {
        signature->input_columns = read_block(checker, statement, false);
        signature->input_column_count = signature->input_columns ? statement->columns.count : 0;
        int units = 0; // no more than the tokens, and so within UNIT_LIMIT
        for (int i = 0; i < signature->input_column_count; i++)
            units += signature->input_columns[i].categories
                         ? signature->input_columns[i].category_count
                         : 1;
        signature->input = units ? (Shape){1, units, 1, 1} : (Shape){};
    }
}

void read_target(Checker *checker) {
    Signature *signature = &checker->network->blueprint.signature;
    const Statement *statement = find_setting(checker, "target");
    check_column_names(checker);
    if (statement && statement->has_block) {
        signature->target_columns = read_block(checker, statement, true);
        signature->target_column_count = signature->target_columns ? statement->columns.count : 0;
        return;
    }
    const Node *operand = sole_operand(checker, statement, "target { price: number }");
    signature->autoencoder = operand && is_word(operand, "input");
    if (operand && !signature->autoencoder) {
        report(checker->diagnostics, operand->whole, "expected `input` or a block of columns");
        hint(checker->diagnostics, "write it like `target { price: number }`");
    }
}
