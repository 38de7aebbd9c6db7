#include "runtime/data/binding.h"

#include <string.h>

typedef struct {
    Arena *arena;
    Binding *binding;
    const Signature *signature;
    const Schema *schema;
    const char **wanted; // the schema's input names, and then its target names
    int wanted_count;
    bool targets_in_data;
} Binder;

static bool is_numbered_name(const char *name) {
    return strncmp(name, "column", 6) == 0 && name[6] && !name[6 + strspn(name + 6, "0123456789")];
}

static bool has_real_names(const Binder *binder) {
    for (int i = 0; i < binder->wanted_count; i++)
        if (!is_numbered_name(binder->wanted[i]))
            return true;
    return false;
}

static bool has_column(const Reader *reader, const char *name) {
    int place = -1;
    find_columns((ColumnNames){nullptr, reader->names, reader->columns}, &name, 1, &place);
    return place >= 0;
}

static bool can_have_columns(const Reader *reader, int count) {
    return count >= reader->columns && count <= reader->columns + reader->spare_columns;
}

// The training file's columns, less those that `dropped` names or, if `invert`, less the others.
static ColumnNames training_columns(const Binder *binder, const char **dropped, int count,
                                    bool invert) {
    const Schema *schema = binder->schema;
    Labels set = {.arena = binder->arena};
    for (int i = 0; i < count; i++)
        labels_add(&set, name_label(dropped[i]));
    const char **names = ARENA_NEW(binder->arena, const char *, schema->file_column_count);
    int kept = 0;
    for (int i = 0; i < schema->file_column_count; i++)
        if ((labels_find(&set, name_label(schema->file_columns[i])) >= 0) == invert)
            names[kept++] = schema->file_columns[i];
    return (ColumnNames){nullptr, names, kept};
}

static bool name_as_in_training(Binder *binder, Error *error) {
    const Schema *schema = binder->schema;
    Reader *data = binder->binding->data;
    ColumnNames all = {nullptr, schema->file_columns, schema->file_column_count};
    ColumnNames fewer = binder->signature->autoencoder
                            ? training_columns(binder, binder->wanted, schema->input_count, true)
                            : training_columns(binder, binder->wanted + schema->input_count,
                                               schema->target_count, false);
    bool all_fit = can_have_columns(data, all.count);
    bool fewer_fit = can_have_columns(data, fewer.count);
    if (!all_fit && !fewer_fit) {
        fail_at(error, data->source.path, 0,
                "it has %d columns, but the training file had %d, or %d without its targets",
                data->columns, all.count, fewer.count);
        return with_hint(error, "give it the same columns%s",
                         has_real_names(binder) ? ", or a header that names them" : "");
    }
    if (all_fit && fewer_fit && !binder->targets_in_data &&
        memcmp(all.names, fewer.names, fewer.count * sizeof *all.names) != 0) {
        fail_at(error, data->source.path, 0,
                "its rows end in a separator, so it is unclear whether they hold the targets");
        return with_hint(error, "remove that separator, or write NA for a missing value");
    }
    ColumnNames chosen = fewer_fit && !(all_fit && binder->targets_in_data) ? fewer : all;
    data->columns = chosen.count;
    binder->binding->inputs.names = chosen.names;
    return true;
}

static int input_value_count(const Binder *binder) {
    int declared = binder->schema->input_count;
    return declared ? declared : shape_size(binder->signature->input);
}

// Leaves the names null if the columns go by their places: inputs first, and then targets.
static bool name_columns(Binder *binder, Error *error) {
    Reader *data = binder->binding->data;
    Selection *inputs = &binder->binding->inputs;
    if (data->own_targets || (data->format->is_array && data->columns == inputs->count))
        return true;
    if (data->names &&
        (!binder->wanted_count || has_real_names(binder) || has_column(data, binder->wanted[0])))
        inputs->names = data->names;
    else if (binder->schema->file_column_count)
        return name_as_in_training(binder, error);
    else if (binder->wanted_count && !has_real_names(binder))
        inputs->names = numbered_columns(binder->arena, data->columns);
    return true;
}

static const char *spell_sizes(Arena *arena, const size_t *sizes, int count, bool with_ones) {
    const char *text = "";
    for (int i = 0; i < count; i++)
        if (with_ones || sizes[i] > 1)
            text = arena_format(arena, "%s%s%zu", text, *text ? "x" : "", sizes[i]);
    return text;
}

static bool check_shape(const Binder *binder, Error *error) {
    const Reader *data = binder->binding->data;
    const ArrayLayout *array = &data->array;
    if (array->rank < 2)
        return true;
    Shape input = binder->signature->input;
    size_t sizes[ARRAY_RANK_LIMIT] = {input.channels, input.rank == 2 ? input.width : input.height,
                                      input.width};
    const char *found = spell_sizes(binder->arena, array->shape, array->rank, false);
    if (data->columns == binder->binding->inputs.count &&
        (input.rank == 1 || !strchr(found, 'x') ||
         strcmp(found, spell_sizes(binder->arena, sizes, input.rank, false)) == 0))
        return true;
    fail_at(error, data->source.path, 0, "its rows are %s, but the network's input is %s",
            spell_sizes(binder->arena, array->shape, array->rank, true),
            spell_sizes(binder->arena, sizes, input.rank, true));
    return with_hint(error,
                     "an input's sizes are channels, height and width, in that order; NumPy's "
                     "x.transpose(0, 3, 1, 2) moves channels from last to first");
}

// Gives the selection the first columns that are still free: `most`, or all if there are fewer.
static void take_free_columns(Selection *selection, bool *taken, int most) {
    selection->count = 0;
    for (int i = 0; i < selection->reader->columns && selection->count < most; i++) {
        if (!taken[i])
            selection->places[selection->count++] = i;
        taken[i] = true;
    }
}

static bool place_by_name(const Binder *binder, bool *taken, Error *error) {
    Binding *binding = binder->binding;
    ColumnNames file = binding_column_names(binding);
    int inputs = binder->schema->input_count;
    int *places = ARENA_NEW(binder->arena, int, binder->wanted_count);
    find_columns(file, binder->wanted, binder->wanted_count, places);
    for (int i = 0; i < binder->wanted_count; i++) {
        if (places[i] >= 0)
            taken[places[i]] = true;
        else if (i < inputs || binder->targets_in_data)
            return fail_no_column(error, file, binder->wanted[i],
                                  i < inputs ? "which is an input" : "which is a target");
    }
    memcpy(binding->inputs.places, places, inputs * sizeof *places);
    if (binder->targets_in_data && binder->schema->target_count) {
        binding->targets.places = places + inputs;
        binding->targets.count = binder->schema->target_count;
    }
    return true;
}

static bool target_count_fits(const Binder *binder, int count) {
    const Schema *schema = binder->schema;
    int width = binder->signature->output_width;
    if (binder->signature->output_kind == OUTPUT_SOFTMAX)
        return count == 1 || count == width;
    return count == (schema->target_count ? schema->target_count : width);
}

static bool wrong_target_count(const Binder *binder, const Reader *reader, int count,
                               Error *error) {
    int width = binder->signature->output_width, inputs = binder->binding->inputs.count;
    const char *path = reader->source.path;
    if (reader != binder->binding->data)
        fail_at(error, path, 0, "it has %d values a row, but the network has %d outputs", count,
                width);
    else if (count == 0)
        fail_at(error, path, 0, "it holds the network's %d inputs, but no targets", inputs);
    else
        fail_at(
            error, path, 0,
            "it has %d columns: after the network's %d inputs that leaves %d for its %d outputs",
            reader->columns, inputs, count, width);
    if (count == 0)
        return with_hint(error, "give them in further columns, or with --labels");
    if (count == 1)
        return with_hint(error, "one column of classes needs `softmax` on the last layer");
    return with_hint(error, "`bakeprop init` writes a description that fits a file");
}

static bool place_in_data(const Binder *binder, Error *error) {
    Binding *binding = binder->binding;
    Reader *data = binding->data;
    bool named = binding->inputs.names && binder->wanted_count;
    int wanted = binding->inputs.count, given = data->columns - data->own_targets;
    if (!named && !data->own_targets && can_have_columns(data, wanted))
        given = data->columns = wanted;
    bool *taken = ARENA_NEW(binder->arena, bool, data->columns);
    if (named && !place_by_name(binder, taken, error))
        return false;
    bool inputs_are_named = named && binder->schema->input_count;
    if (!inputs_are_named)
        take_free_columns(&binding->inputs, taken, wanted);
    if (binding->inputs.count < wanted || (data->own_targets && given != wanted))
        return fail_at(error, data->source.path, 0,
                       "it has %d input values a row, but the network takes %d",
                       data->own_targets ? given : binding->inputs.count, wanted);
    if (binding->targets.count || binder->signature->autoencoder ||
        (inputs_are_named && !binder->targets_in_data))
        return true;
    Selection rest = {data, binding->inputs.names, ARENA_NEW(binder->arena, int, data->columns), 0};
    take_free_columns(&rest, taken, data->columns);
    if (binder->targets_in_data)
        binding->targets = rest;
    return target_count_fits(binder, rest.count) || (!rest.count && !binder->targets_in_data) ||
           wrong_target_count(binder, data, rest.count, error);
}

static bool place_in_labels(const Binder *binder, Error *error) {
    const Schema *schema = binder->schema;
    Reader *labels = binder->binding->labels;
    Selection *targets = &binder->binding->targets;
    int count = schema->target_count;
    *targets = (Selection){labels, labels->names,
                           ARENA_NEW(binder->arena, int, labels->columns + count), count};
    const char **wanted = binder->wanted + schema->input_count;
    if (labels->names && count && labels->columns > 1 && !is_numbered_name(wanted[0])) {
        ColumnNames file = {labels->source.path, labels->names, labels->columns};
        find_columns(file, wanted, count, targets->places);
        for (int i = 0; i < count; i++)
            if (targets->places[i] < 0)
                return fail_no_column(error, file, wanted[i], "which is a target");
        return true;
    }
    take_free_columns(targets, ARENA_NEW(binder->arena, bool, labels->columns), labels->columns);
    return target_count_fits(binder, targets->count) ||
           wrong_target_count(binder, labels, targets->count, error);
}

bool binding_open(Arena *arena, Binding *binding, const DataRequest *request,
                  const Signature *signature, const Schema *schema, bool wants_targets,
                  Error *error) {
    wants_targets &= !signature->autoencoder;
    Binder binder = {arena,
                     binding,
                     signature,
                     schema,
                     .wanted_count = schema->input_count + schema->target_count,
                     .targets_in_data = wants_targets && !request->labels};
    binder.wanted = ARENA_NEW(arena, const char *, binder.wanted_count);
    for (int i = 0, inputs = schema->input_count; i < binder.wanted_count; i++)
        binder.wanted[i] = i < inputs ? schema->inputs[i].name : schema->targets[i - inputs].name;

    int count = input_value_count(&binder);
    Expectation expected = {request, schema, count, false};
    *binding = (Binding){.data = reader_open(&expected, error)};
    if (!binding->data)
        return false;
    binding->inputs = (Selection){binding->data, nullptr, ARENA_NEW(arena, int, count), count};
    if (!check_shape(&binder, error) || !name_columns(&binder, error))
        return false;
    binding->targets = (Selection){binding->data, binding->inputs.names, nullptr, 0};
    if (!place_in_data(&binder, error))
        return false;
    if (!wants_targets || !request->labels)
        return true;
    binding->labels = reader_open(&(Expectation){request, schema, 0, true}, error);
    return binding->labels && place_in_labels(&binder, error);
}

void binding_close(Binding *binding) {
    reader_close(binding->data);
    reader_close(binding->labels);
    *binding = (Binding){};
}

bool binding_is_plain_array(const Binding *binding, const Schema *schema) {
    for (int i = 0; i < binding->inputs.count; i++)
        if (binding->inputs.places[i] != i || (schema->input_count && schema->inputs[i].categories))
            return false;
    return binding->data->format->is_array;
}

ColumnNames binding_column_names(const Binding *binding) {
    Reader *data = binding->data;
    const char *const *names = binding->inputs.names;
    return (ColumnNames){data->source.path, names ? names : reader_column_names(data),
                         data->columns};
}

static const char **copy_names(Arena *arena, const char *const *names, int count) {
    const char **copies = ARENA_NEW(arena, const char *, count);
    for (int i = 0; i < count; i++)
        copies[i] = arena_text(arena, names[i], strlen(names[i]));
    return copies;
}

// Declared columns lend the file their spelling, and undeclared ones take the file's.
static void record_selection(Arena *arena, const Selection *selection, const char **names,
                             const Column **columns, int *count) {
    if (*count == selection->count) {
        for (int i = 0; i < *count; i++)
            names[selection->places[i]] = (*columns)[i].name;
    } else if (*count == 0) {
        Column *found = ARENA_NEW(arena, Column, selection->count);
        for (int i = 0; i < selection->count; i++)
            found[i].name = names[selection->places[i]];
        *columns = found;
        *count = selection->count;
    }
}

void binding_record(Arena *arena, const Binding *binding, Schema *schema) {
    const Reader *data = binding->data, *labels = binding->labels;
    if (labels && labels->names)
        record_selection(arena, &binding->targets,
                         copy_names(arena, labels->names, labels->columns), &schema->targets,
                         &schema->target_count);
    bool is_table = data->format == &DELIMITED_FORMAT && (data->names || !labels);
    if (!is_table && !schema->input_count && !data->counts_from_zero)
        return;
    const char **names = copy_names(arena, binding_column_names(binding).names, data->columns);
    for (int i = 0; data->counts_from_zero && i < data->columns; i++)
        names[i] = i < binding->inputs.count ? arena_format(arena, "feature%d", i) : "label";
    record_selection(arena, &binding->inputs, names, &schema->inputs, &schema->input_count);
    if (!labels)
        record_selection(arena, &binding->targets, names, &schema->targets, &schema->target_count);
    schema->file_columns = names;
    schema->file_column_count = data->columns;
    schema->has_names = data->names && binding->inputs.names == data->names;
}
