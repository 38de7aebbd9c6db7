#include "compiler/init/guess.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

constexpr int MOST_NUMBERED_CLASSES = 10;
constexpr int FEW_VALUES = 10;
constexpr int MOST_CODES = 100;      // in a column such as store_id, for it to be a category
constexpr int FEWEST_SERIALS = 10;   // rows, before a rising column looks like their numbers
constexpr int FEWEST_NAMES = 5;      // rows, before text that never repeats looks like their names
constexpr int SMALLEST_CODE = 10000; // in a first column without a name, for it to look like an id

static const double SUM_TOLERANCE = 1e-9;

static bool decide(Profile *column, ColumnKind kind, const char *reason) {
    column->kind = kind;
    column->reason = reason;
    return true;
}

int rarest_value(const Profile *column) {
    int rarest = 0;
    for (int i = 1; i < column->values.count; i++)
        rarest = column->counts[i] < column->counts[rarest] ? i : rarest;
    return rarest;
}

static double distinct_share(const Profile *column) {
    return (double)column->values.count / (double)column->counted;
}

// As "id" ends "user_id" and "PassengerId". The list ends with null.
static bool ends_with_one_of(const char *name, const char *const *words) {
    const char *word = name + strlen(name);
    while (word > name && !strchr(" _-", word[-1]) &&
           !(isupper((unsigned char)word[0]) && islower((unsigned char)word[-1])))
        word--;
    while (*words && strcasecmp(word, *words) != 0)
        words++;
    return *words;
}

static bool is_named_like_an_id(const char *name) {
    static const char *const WORDS[] = {"id", "uuid", "key", "no", "no.", "serial", "#", nullptr};
    return ends_with_one_of(name, WORDS) || strcasecmp(name, "index") == 0 ||
           strcasestr(name, "code number") || strncmp(name, "Unnamed: ", 9) == 0;
}

static bool is_code_column(const Profile *column) {
    static const char *const WORDS[] = {"code", "zip", "zipcode", "postcode", nullptr};
    return (is_named_like_an_id(column->name) || ends_with_one_of(column->name, WORDS)) &&
           !column->has_fractions && column->values.count <= MOST_CODES &&
           distinct_share(column) <= 0.5;
}

static bool is_identifier_column(const Profile *column) {
    if (column->has_fractions)
        return false;
    bool is_unnamed_first = column->place == 0 && strcmp(column->name, "column1") == 0;
    // pandas and R leave the name above their row numbers empty.
    bool is_index = is_unnamed_first && column->reader->names && column->reader->columns > 1 &&
                    strcmp(column->reader->names[1], "column2") != 0;
    if (is_index || is_named_like_an_id(column->name))
        return distinct_share(column) > 0.5 || column->values.count > MOST_CODES;
    if (column->gaps || column->numbers < FEWEST_SERIALS)
        return false;
    bool is_dense = column->high - column->low < 2.0 * (double)column->numbers;
    if (column->place == 0 && column->low <= 2 && is_dense && distinct_share(column) == 1)
        return true;
    return is_unnamed_first && column->low >= SMALLEST_CODE && distinct_share(column) > 0.8;
}

static int count_text_values(const Profile *column) {
    int count = 0;
    for (int i = 0; i < column->values.count; i++)
        count += isnan(column->values.items[i].value);
    return count;
}

// Text in a column of numbers is a slip or a way of writing them, unless there are few values in
// all and the text is one of them, as in 1, 2, 3, "4+".
static bool is_spoilt_number(const Profile *column) {
    size_t present = column->numbers + column->texts;
    size_t words = column->texts - column->dressed_numbers;
    bool is_varied = column->values.count > FEW_VALUES || column->has_fractions ||
                     (column->values.count > 2 && distinct_share(column) > 0.5);
    // However common it is, a lone word among many numbers stands for a gap, as "unknown" does.
    if (words > present / 10 + (column->numbers > 2))
        return column->values.count > FEW_VALUES && count_text_values(column) <= 1;
    return is_varied || (column->numbers > 0 && column->texts <= 1 + present / 100);
}

static bool fail_spoilt(const Profile *column, Error *error) {
    *error = *column->first_text;
    char advice[sizeof error->hint];
    memcpy(advice, error->hint, sizeof advice);
    *strchrnul(advice, ';') = '\0';
    return with_hint(error, "%s; or overrule with --categories %d%s", advice, column->place + 1,
                     column->is_target ? "" : " or --ignore");
}

static bool fail_column(const Profile *column, const char *fault, Error *error) {
    return fail_at(error, column->reader->source.path, 0, "%s `%.200s` %s",
                   column->is_target ? "the target" : "the column", column->name, fault);
}

static bool obey_option(Profile *column, Error *error) {
    if (column->told == KIND_LEFT_OUT)
        return decide(column, KIND_LEFT_OUT, "--ignore");
    if (column->told == KIND_NUMBER && column->texts)
        return fail_spoilt(column, error);
    if (column->counted == 0)
        return fail_column(column, "has no values", error);
    if (column->told == KIND_CATEGORY && column->has_more_values)
        return fail_column(column, "has more values than a category may", error);
    return decide(column, column->told, nullptr);
}

static bool seldom_repeats(const Profile *column) {
    return column->has_more_values ||
           (column->values.count > FEW_VALUES && distinct_share(column) > 0.5);
}

static bool guess_text_input(Arena *arena, Profile *column, Error *error) {
    if (2 * column->dates > column->texts + column->numbers)
        return decide(column, KIND_LEFT_OUT, "dates; give the year or month a column of its own");
    if (is_spoilt_number(column) && !is_named_like_an_id(column->name))
        return fail_spoilt(column, error);
    int count = column->values.count;
    if (distinct_share(column) == 1 && count >= FEWEST_NAMES)
        return decide(column, KIND_LEFT_OUT, "an identifier or free text, since no value repeats");
    if (seldom_repeats(column))
        return decide(column, KIND_LEFT_OUT,
                      arena_format(arena, "free text, with %s%d different values",
                                   column->has_more_values ? "over " : "", count));
    return decide(column, KIND_CATEGORY, "text");
}

static bool guess_input(Arena *arena, const Survey *survey, Profile *column, Error *error) {
    if (survey->data->format != &DELIMITED_FORMAT)
        return column->texts ? fail_spoilt(column, error) : decide(column, KIND_NUMBER, nullptr);
    if (column->counted == 0)
        return decide(column, KIND_LEFT_OUT, "it is empty");
    if (column->values.count == 1 && !(column->texts && column->gaps))
        return decide(column, KIND_LEFT_OUT, "it is constant");
    if (column->texts)
        return guess_text_input(arena, column, error);
    if (is_identifier_column(column))
        return decide(column, KIND_LEFT_OUT, "it looks like an identifier");
    if (is_code_column(column))
        return decide(column, KIND_CATEGORY, "codes, by its name");
    return decide(column, KIND_NUMBER, nullptr);
}

// Images with a file of integer labels are classified, however many classes there are.
static bool labels_images(const Survey *survey) {
    return survey->labels && survey->labels->format->is_array &&
           survey->labels->array.type.kind != 'f' && is_byte_type(survey->data->array.type);
}

static bool guess_target(Arena *arena, const Survey *survey, Profile *column, Error *error) {
    int count = column->values.count;
    bool is_alone = survey->target_count == 1;
    if (column->texts && is_spoilt_number(column))
        return fail_spoilt(column, error);
    if (column->texts && seldom_repeats(column)) {
        fail_column(column,
                    arena_format(arena, "is text with %s%d different values, such as `%.80s`",
                                 column->has_more_values ? "over " : "", count,
                                 column->values.items[0].text),
                    error);
        return with_hint(error, "if they are classes, say so with --categories");
    }
    if (column->texts)
        return decide(column, KIND_CATEGORY, "text, so classes");
    if (is_alone && !column->has_fractions && !column->has_more_values &&
        (count <= MOST_NUMBERED_CLASSES || labels_images(survey)))
        return decide(
            column, KIND_CATEGORY,
            arena_format(arena, "%d whole numbers, so classes; --numbers overrules", count));
    return decide(column, KIND_NUMBER, nullptr);
}

static bool check_target(const Survey *survey, const Profile *column, Error *error) {
    bool is_category = column->kind == KIND_CATEGORY, is_alone = survey->target_count == 1;
    if (column->values.count == 1 && (is_category || is_alone))
        return fail_column(column, "has only one value, so there is nothing to learn", error);
    if (is_alone || !is_category)
        return true;
    for (int i = 0; i < survey->column_count; i++) {
        const Profile *other = &survey->columns[i];
        if (other->is_target &&
            (other->kind == KIND_CATEGORY ? other->values.count > 2 : other->has_non_binary)) {
            fail_column(column, "holds classes, which cannot be learnt with these other targets",
                        error);
            return with_hint(error, "train a network for each target");
        }
    }
    return true;
}

// A column of rising numbers is no identifier if there is nothing else to learn from.
static bool check_inputs(Survey *survey, Error *error) {
    for (int i = 0; i < survey->column_count; i++)
        if (!survey->columns[i].is_target && survey->columns[i].kind != KIND_LEFT_OUT)
            return true;
    bool found = !survey->has_input_profiles;
    for (int i = 0; i < survey->column_count; i++) {
        Profile *column = &survey->columns[i];
        if (!column->is_target && !column->told && column->values.count > 1 && !column->texts)
            found = decide(column, KIND_NUMBER, nullptr);
    }
    if (found)
        return true;
    fail_at(error, survey->data->source.path, 0,
            "no column is left to learn from, once targets, identifiers, dates, free text and "
            "constants are set aside");
    return with_hint(error, "--numbers and --categories keep a column");
}

// This finds a row of totals whatever it is called.
static bool ends_with_its_sum(const Profile *column) {
    return column->reader->format == &DELIMITED_FORMAT && column->values.count > FEW_VALUES &&
           !column->texts && column->low >= 0 &&
           fabs(column->sum - 2 * column->last) < SUM_TOLERANCE * column->last;
}

bool guess_columns(Arena *arena, Survey *survey, Error *error) {
    for (int i = 0; i < survey->column_count; i++) {
        Profile *column = &survey->columns[i];
        if (ends_with_its_sum(column))
            return fail_summary_row(error, column->reader);
        if (!(column->told        ? obey_option(column, error)
              : column->is_target ? guess_target(arena, survey, column, error)
                                  : guess_input(arena, survey, column, error)))
            return false;
    }
    for (int i = 0; i < survey->column_count; i++)
        if (survey->columns[i].is_target && !check_target(survey, &survey->columns[i], error))
            return false;
    return check_inputs(survey, error);
}
