#include "compiler/init/describe.h"

#include "compiler/front/limits.h"
#include "compiler/front/spell.h"
#include "compiler/init/guess.h"
#include "compiler/init/recipe.h"
#include "runtime/support/spelling.h"

#include <string.h>

constexpr int PAGE_WIDTH = 100;
constexpr int MANY_VALUES = 10;
constexpr int RARE_PERCENT = 1;
constexpr int UNBALANCED_TIMES = 5;
constexpr int PLAIN_DIGITS = 15;

typedef struct {
    Arena *arena;
    const Survey *survey;
    FILE *out;
} Page;

static const char *counted(Page page, size_t count, const char *thing) {
    return arena_format(page.arena, "%zu %s%s", count, thing, count == 1 ? "" : "s");
}

// A whole number that is written plainly needs no quotes.
static const char *spell_category(Page page, const char *text) {
    const char *digits = text + (*text == '-');
    size_t length = strlen(digits);
    bool is_plain = length && length < PLAIN_DIGITS && strspn(digits, "0123456789") == length &&
                    (*digits != '0' || !text[1]);
    return is_plain ? text : spell_string(page.arena, text);
}

// Where some values are rare, a later file is likely to bring one that this file lacks.
static bool expects_new_values(const Profile *column) {
    size_t rarest = column->counts[rarest_value(column)];
    return !column->is_target && (rarest == 1 || (column->values.count > MANY_VALUES &&
                                                  100 * rarest < RARE_PERCENT * column->counted));
}

static const char *remark_on(Page page, const Profile *column) {
    const char *remark = column->reason ? column->reason : "";
    if (column->kind == KIND_NUMBER && column->numbers)
        remark = arena_format(page.arena, column->has_fractions ? "%.8g to %.8g" : "%.15g to %.15g",
                              column->low, column->high);
    else if (!column->reason)
        remark = counted(page, column->values.count, "value");
    if (column->gaps)
        remark = arena_format(page.arena, "%s; %s%s", remark, counted(page, column->gaps, "gap"),
                              column->is_target ? " (such rows are skipped)" : "");
    if (column->kind == KIND_CATEGORY && expects_new_values(column))
        remark = arena_format(page.arena, "%s; some values are rare, so allow new ones", remark);
    if (column->kind == KIND_CATEGORY && column->varies_in_case)
        remark = arena_format(
            page.arena, "%s; words that differ only in letter case or encoding are one", remark);
    return remark;
}

static void print_category(Page page, const Profile *column, const char *name) {
    const char **items = ARENA_NEW(page.arena, const char *, column->values.count + 2);
    const int *order = labels_order(&column->values);
    int count = 0;
    for (; count < column->values.count; count++)
        items[count] = spell_category(page, column->values.items[order[count]].text);
    if (column->gaps && !column->is_target)
        items[count++] = "missing = zeros";
    if (expects_new_values(column))
        items[count++] = "unknown = zeros";
    const char *remark = remark_on(page, column);
    size_t length = strlen(name) + strlen(remark) + strlen("  : category()  # ");
    for (int i = 0; i < count; i++)
        length += strlen(items[i]) + 2;
    if (length > PAGE_WIDTH)
        fprintf(page.out, "  # %s\n", remark);
    size_t used = (size_t)fprintf(page.out, "  %s: category(", name);
    for (int i = 0; i < count; i++) {
        if (i > 0 && used + strlen(items[i]) + 3 > PAGE_WIDTH)
            used = (size_t)fprintf(page.out, ",\n    %s", items[i]) - 2;
        else
            used += (size_t)fprintf(page.out, "%s%s", i ? ", " : "", items[i]);
    }
    fprintf(page.out, ")%s%s\n", length > PAGE_WIDTH ? "" : "  # ",
            length > PAGE_WIDTH ? "" : remark);
}

static void print_block(Page page, bool targets) {
    fprintf(page.out, "%s {\n", targets ? "target" : "input");
    for (int i = 0; i < page.survey->column_count; i++) {
        const Profile *column = &page.survey->columns[i];
        const char *name = spell_name(page.arena, column->name);
        if (column->is_target != targets)
            continue;
        if (column->kind == KIND_LEFT_OUT)
            fprintf(page.out, "  # %s is left out: %s\n", name, column->reason);
        else if (column->kind == KIND_CATEGORY)
            print_category(page, column, name);
        else
            fprintf(page.out, "  %s: number%s  # %s\n", name,
                    column->gaps && !targets ? "(missing = mean)" : "", remark_on(page, column));
    }
    fputs("}\n", page.out);
}

// Formats that hold only numbers get a shape, unless a column needs more said about it.
static bool declares_inputs(const Survey *survey) {
    bool seen_target = false;
    for (int i = 0; i < survey->column_count; i++) {
        const Profile *column = &survey->columns[i];
        seen_target |= column->is_target;
        if (!column->is_target && (seen_target || column->kind != KIND_NUMBER || column->gaps))
            return true;
    }
    return survey->data->format == &DELIMITED_FORMAT;
}

// Without a header, the columns of a labels file would go by the same names as the inputs.
static bool declares_targets(const Survey *survey) {
    return survey->labels ? survey->labels->names != nullptr : declares_inputs(survey);
}

static int input_units(const Survey *survey) {
    if (!survey->has_input_profiles)
        return survey->data->format->is_array ? survey->data->columns : survey->data->widest_row;
    int units = 0;
    for (int i = 0; i < survey->column_count; i++) {
        const Profile *column = &survey->columns[i];
        if (!column->is_target && column->kind != KIND_LEFT_OUT)
            units += column->kind == KIND_CATEGORY ? column->values.count : 1;
    }
    return units;
}

constexpr int MOST_COLOURS = 4;

static void print_shape(Page page) {
    const ArrayLayout *array = &page.survey->data->array;
    const size_t *sizes = array->shape;
    if (array->rank == 3 && sizes[2] <= MOST_COLOURS && sizes[0] > MOST_COLOURS)
        fprintf(page.out, "# The channels seem to come last. `conv` needs them first: "
                          "x.transpose(0, 3, 1, 2).\n");
    if (array->rank == 3)
        fprintf(page.out, "input %zux%zux%zu  # taken as channels, height and width\n", sizes[0],
                sizes[1], sizes[2]);
    else if (array->rank == 2 && (is_byte_type(array->type) || sizes[0] == sizes[1]))
        fprintf(page.out, "input 1x%zux%zu  # taken as images with one channel\n", sizes[0],
                sizes[1]);
    else if (array->rank == 2)
        fprintf(page.out, "input %zux%zu  # taken as channels and length\n", sizes[0], sizes[1]);
    else
        fprintf(page.out, "input %d\n", input_units(page.survey));
}

typedef struct {
    int units;
    const char *activation, *reason;
    const Profile *classes; // or null
} Ending;

static Ending choose_ending(const Survey *survey) {
    int count = survey->target_count;
    bool all_binary = true, has_category = false;
    for (int i = 0; i < survey->column_count; i++) {
        const Profile *column = &survey->columns[i];
        if (!column->is_target)
            continue;
        if (count == 1 && column->kind == KIND_CATEGORY)
            return (Ending){column->values.count, " softmax", "a unit for each class", column};
        has_category |= column->kind == KIND_CATEGORY;
        all_binary &= column->kind == KIND_CATEGORY || (!column->has_non_binary && !column->told);
    }
    if (count > 1 && !has_category && survey->distributions == survey->rows)
        return (Ending){count, " softmax", "the targets sum to 1, so each is a class", nullptr};
    if (count > 1 && (all_binary || has_category))
        return (Ending){count, " sigmoid", "each target is a yes or a no", nullptr};
    return (Ending){count, "", count == 1 ? "the target is a value" : "a unit for each value",
                    nullptr};
}

// A class that is spelt nearly like a much commoner one is more likely a slip than a minority.
static void remark_on_rarest_class(Page page, const Profile *classes) {
    int rarest = rarest_value(classes);
    size_t rows = classes->counts[rarest];
    if (UNBALANCED_TIMES * rows * classes->values.count >= classes->counted)
        return;
    const Label *labels = classes->values.items;
    fprintf(page.out, "# The rarest class, %s, has %s. ", spell_category(page, labels[rarest].text),
            counted(page, rows, "row"));
    for (int i = 0; i < classes->values.count && isnan(labels[rarest].value); i++) {
        if (classes->counts[i] > UNBALANCED_TIMES * rows &&
            is_misspelling_of(labels[rarest].text, labels[i].text)) {
            fprintf(page.out, "Is it a slip for %s?\n", spell_category(page, labels[i].text));
            return;
        }
    }
    fputs("`balance classes` would favour it.\n", page.out);
}

static void print_network(Page page) {
    const Survey *survey = page.survey;
    Ending ending = choose_ending(survey);
    Recipe recipe = choose_recipe(
        (Problem){survey->rows, input_units(survey), ending.units, !*ending.activation});
    fprintf(page.out, "\n# Sized for %s of %s.\n", counted(page, survey->rows, "row"),
            counted(page, input_units(survey), "input unit"));
    for (int i = 0; i < COUNT_OF(recipe.widths) && recipe.widths[i]; i++) {
        fprintf(page.out, "dense %d %s\n", recipe.widths[i], recipe.activation);
        if (recipe.dropout > 0)
            fprintf(page.out, "dropout %g\n", recipe.dropout);
    }
    fprintf(page.out, "dense %d%s  # %s\n\n", ending.units, ending.activation, ending.reason);
    fprintf(page.out, "optimizer adamw(rate = %g, decay = %g)\n", recipe.rate, recipe.decay);
    fprintf(page.out, "schedule cosine\nbatch %d\nepochs %d\n", recipe.batch, recipe.epochs);
    if (recipe.validate > 0)
        fprintf(page.out, "validate %g  # the best epoch on these rows is the one saved\n",
                recipe.validate);
    else
        fputs("# There are too few rows to hold some out with `validate`.\n", page.out);
    if (ending.classes)
        remark_on_rarest_class(page, ending.classes);
}

static void print_title(Page page) {
    const Reader *data = page.survey->data;
    const char *path = data->source.path, *slash = strrchr(path, '/');
    const char *kind = data->format != &DELIMITED_FORMAT ? data->format->name
                       : data->names                     ? "with a header"
                                                         : "with no header";
    fprintf(page.out, "# For %s: %s, %s.\n\n", spell_string(page.arena, slash ? slash + 1 : path),
            counted(page, data->rows, "row"), kind);
}

bool describe_survey(Arena *arena, const Survey *survey, FILE *out, Error *error) {
    Page page = {arena, survey, out};
    if (declares_inputs(survey) && survey->column_count > COLUMN_LIMIT) {
        fail_at(error, survey->data->source.path, 0,
                "it has more than the %d columns that a description can declare", COLUMN_LIMIT);
        return with_hint(error, "write `input N`, which takes the first N columns");
    }
    print_title(page);
    if (declares_inputs(survey))
        print_block(page, false);
    else
        print_shape(page);
    if (declares_targets(survey))
        print_block(page, true);
    print_network(page);
    return true;
}
