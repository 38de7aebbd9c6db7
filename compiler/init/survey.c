#include "compiler/init/survey.h"

#include "runtime/data/names.h"
#include "runtime/data/number.h"

#include <ctype.h>
#include <string.h>
#include <time.h>

constexpr int MOST_VALUES = 1000;
constexpr int MOST_VALUES_IF_WIDE = 64;
constexpr int WIDE_COLUMNS = 256;
constexpr int LONGEST_UNIT = 6;
constexpr int TRIED_DATES = 10;
constexpr int SHORTEST_DATE = sizeof "1/2/24" - 1;

// A number with thousands separators, a currency, a unit or an accountant's minus. A unit with no
// blank before it has to be the same throughout: 12kg and 15kg, but not seats 12A and 15C.
static bool is_dressed_number(Arena *arena, Profile *column, const char *text) {
    while (*text && (strchr("$(+- ", *text) || (unsigned char)*text >= 0x80))
        text++;
    if (!isdigit((unsigned char)*text))
        return false;
    const char *unit = text + strspn(text, "0123456789.,' \xC2\xA0\xE2\x80\xAF\x99");
    bool is_symbol = strchr("%)-$", *unit) || (unsigned char)*unit >= 0x80;
    if (strpbrk(unit, "0123456789") || strlen(unit) > LONGEST_UNIT)
        return false;
    if (!column->first_unit)
        column->first_unit = arena_text(arena, unit, strlen(unit));
    return is_symbol || unit[-1] == ' ' || strcmp(unit, column->first_unit) == 0;
}

// Whatever follows, such as a time of day, makes no difference.
static bool starts_with_date(const char *text) {
    static const char *const FORMS[] = {"%Y-%m-%d", "%Y/%m/%d", "%d/%m/%y", "%m/%d/%y",
                                        "%d-%m-%y", "%m-%d-%y", "%d.%m.%y", "%d-%b-%y",
                                        "%d %b %y", "%b %d, %y"};
    for (int i = 0; i < COUNT_OF(FORMS); i++)
        if (strptime(text, FORMS[i], &(struct tm){}) && strlen(text) >= SHORTEST_DATE)
            return true;
    return false;
}

static void count_value(Arena *arena, Profile *column, Label label) {
    int index = labels_find(&column->values, label);
    if (index < 0 && column->values.count == column->most_values) {
        column->has_more_values = true;
        return;
    }
    if (index < 0) {
        column->counts =
            arena_make_room(arena, column->counts, column->values.count, sizeof(size_t));
        index = labels_add(&column->values, label);
    }
    column->varies_in_case |=
        isnan(label.value) && strcmp(label.text, column->values.items[index].text) != 0;
    column->counts[index]++;
    column->counted++;
}

static void note_number(Profile *column, double value) {
    column->has_fractions |= !is_whole(value);
    column->has_non_binary |= value != 0 && value != 1;
    column->low = value < column->low ? value : column->low;
    column->high = value > column->high ? value : column->high;
    column->last = value;
    column->sum += value;
    column->numbers++;
}

static void note_text(Arena *arena, Profile *column, const char *text) {
    column->dressed_numbers += is_dressed_number(arena, column, text);
    if (column->texts <= 2 * column->dates + TRIED_DATES)
        column->dates += starts_with_date(text);
    if (column->texts++ == 0) {
        Error *error = ARENA_NEW(arena, Error, 1);
        fail_not_number(error, column->reader, column->place, column->name);
        column->first_text = error;
    }
}

// Returns whether the cell has a value.
static bool note_cell(Arena *arena, Profile *column) {
    double value = reader_number(column->reader, column->place);
    bool is_number = fabs(value) <= MAGNITUDE_LIMIT;
    if (is_number)
        note_number(column, value);
    if (is_number && column->has_more_values)
        return true;
    CellSpelling spelling;
    Label label = reader_label(column->reader, column->place, &spelling);
    if (!is_number && is_gap(label.text)) {
        column->gaps++;
        return false;
    }
    if (!is_number)
        note_text(arena, column, label.text);
    if (!column->has_more_values)
        count_value(arena, column, label);
    return true;
}

static void note_row(Arena *arena, Survey *survey) {
    bool has_targets = true;
    double sum = 0;
    for (int i = 0; i < survey->column_count; i++) {
        Profile *column = &survey->columns[i];
        if (column->told == KIND_LEFT_OUT)
            continue;
        bool has_value = note_cell(arena, column);
        if (column->is_target) {
            has_targets &= has_value;
            sum += column->last < 0 ? NAN : column->last;
        }
    }
    survey->rows += has_targets;
    survey->distributions += has_targets && fabs(sum - 1) <= PROBABILITY_SUM_TOLERANCE / 2;
}

static void add_profiles(Arena *arena, Survey *survey, Reader *reader, int count,
                         int target_count) {
    const char **names = reader_column_names(reader);
    for (int place = 0; place < count; place++) {
        Profile column = {
            .name = names[place],
            .reader = reader,
            .place = place,
            .is_target = place >= count - target_count,
            .low = INFINITY,
            .high = -INFINITY,
            .values = {.arena = arena, .any_case = reader->names || reader != survey->labels}};
        ARENA_PUSH(arena, survey->columns, survey->column_count, column);
    }
}

// `kind` is KIND_UNDECIDED for --target.
static bool obey(Arena *arena, Survey *survey, const char *option, const char *list,
                 ColumnKind kind, Error *error) {
    const char **names = ARENA_NEW(arena, const char *, survey->column_count);
    for (int i = 0; i < survey->column_count; i++) {
        const Profile *column = &survey->columns[i];
        names[i] = column->reader->names ? column->name : numbered_column(arena, i);
    }
    ColumnNames file = {survey->data->source.path, names, survey->column_count};
    int *places = nullptr, count = 0;
    if (!pick_columns(arena, file, option, list, &places, &count, error))
        return false;
    for (int i = 0; i < count; i++) {
        Profile *column = &survey->columns[places[i]];
        if ((column->told && column->told != kind) || (column->is_target && kind == KIND_LEFT_OUT))
            return fail_usage(error, "%s names `%.200s`, which another option names too", option,
                              column->name);
        column->is_target |= kind == KIND_UNDECIDED;
        column->told = kind;
    }
    return true;
}

static bool check_options(const Survey *survey, const Options *options, Error *error) {
    const Reader *data = survey->data;
    bool is_table = data->format == &DELIMITED_FORMAT;
    if (options->target && options->labels)
        return fail_usage(error, "--target and --labels both give the targets; use one");
    if ((data->own_targets || !survey->has_input_profiles) && (options->target || options->ignore))
        return fail_usage(error, "--target and --ignore need a table, and this %s file is not one",
                          data->format->name);
    if (is_table && !options->target && !options->labels) {
        const char **names = reader_column_names(survey->data);
        fail_usage(error, "say which column to predict with --target");
        return with_hint(error, "the columns run from 1 (`%.200s`) to %d (`%.200s`)", names[0],
                         data->columns, names[data->columns - 1]);
    }
    if (data->format->is_array && !options->labels && (data->array.rank > 1 || data->columns < 2)) {
        fail_at(error, data->source.path, 0, "it holds inputs, but no targets");
        return with_hint(error, "give their file with --labels");
    }
    return true;
}

static bool plan_columns(Arena *arena, Survey *survey, const Options *options, Error *error) {
    Reader *data = survey->data, *labels = survey->labels;
    int targets = labels || options->target ? 0 : data->own_targets ? data->own_targets : 1;
    int inputs = data->columns - (data->own_targets ? data->own_targets : targets);
    add_profiles(arena, survey, data, (survey->has_input_profiles ? inputs : 0) + targets, targets);
    if (labels)
        add_profiles(arena, survey, labels, labels->columns, labels->columns);
    if (!obey(arena, survey, "--target", options->target, KIND_UNDECIDED, error) ||
        !obey(arena, survey, "--ignore", options->ignore, KIND_LEFT_OUT, error) ||
        !obey(arena, survey, "--numbers", options->numbers, KIND_NUMBER, error) ||
        !obey(arena, survey, "--categories", options->categories, KIND_CATEGORY, error))
        return false;
    int usual = survey->column_count > WIDE_COLUMNS ? MOST_VALUES_IF_WIDE : MOST_VALUES;
    for (int i = 0; i < survey->column_count; i++) {
        Profile *column = &survey->columns[i];
        survey->target_count += column->is_target;
        column->most_values = column->told == KIND_CATEGORY ? CATEGORIES_LIMIT
                              : column->is_target           ? MOST_VALUES
                                                            : usual;
    }
    return true;
}

bool survey_file(Arena *arena, Survey *survey, const Options *options, Error *error) {
    DataRequest request = data_request(options, options->data, options->labels);
    *survey = (Survey){.data = reader_open(&(Expectation){.request = &request}, error)};
    Expectation labels = {.request = &request, .is_labels = true};
    if (survey->data && options->labels)
        survey->labels = reader_open(&labels, error);
    if (!survey->data || (options->labels && !survey->labels))
        return false;
    survey->has_input_profiles =
        survey->data->format != &LIBSVM_FORMAT && survey->data->array.rank <= 1;
    if (!check_options(survey, options, error) || !plan_columns(arena, survey, options, error))
        return false;
    ReadStatus status = READ_OK;
    while ((status = reader_next(survey->data, survey->labels, error)) == READ_OK)
        note_row(arena, survey);
    return status == READ_END &&
           (survey->rows > 0 || fail_at(error, survey->data->source.path, 0, "it has no rows%s",
                                        survey->data->rows ? " with a target" : ""));
}

void survey_close(Survey *survey) {
    reader_close(survey->data);
    reader_close(survey->labels);
}
