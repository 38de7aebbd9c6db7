#include "runtime/model/schema_json.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

static const char *const task_names[] = {
    [TASK_CLASSES] = "classes", [TASK_MULTILABEL] = "multilabel", [TASK_REGRESSION] = "regression"};

// Jansson passes a failure outwards: appending null fails, and so does packing it.
static json_t *appended(json_t *array, json_t *item) {
    if (json_array_append_new(array, item) == 0)
        return array;
    json_decref(array);
    return nullptr;
}

static json_t *pack_texts(const char *const *texts, int count) {
    json_t *array = json_array();
    for (int i = 0; i < count; i++)
        array = appended(array, json_string(texts[i]));
    return array;
}

static json_t *pack_columns(const Column *columns, int count) {
    json_t *array = json_array();
    for (int i = 0; i < count; i++) {
        const Column *column = &columns[i];
        array = appended(array, json_pack("{ss so sb sb}", "name", column->name, "categories",
                                          pack_texts(column->categories, column->category_count),
                                          "fill_missing", column->fill_missing, "accept_unknown",
                                          column->accept_unknown));
    }
    return array;
}

const char *schema_to_json(Arena *arena, const Schema *schema) {
    json_t *root =
        json_pack("{ss so so so sb so}", "task", task_names[schema->task], "inputs",
                  pack_columns(schema->inputs, schema->input_count), "targets",
                  pack_columns(schema->targets, schema->target_count), "file_columns",
                  pack_texts(schema->file_columns, schema->file_column_count), "has_names",
                  schema->has_names, "classes", pack_texts(schema->classes, schema->class_count));
    char *dumped = root ? json_dumps(root, JSON_COMPACT) : nullptr;
    const char *text = dumped ? arena_text(arena, dumped, strlen(dumped)) : nullptr;
    free(dumped);
    json_decref(root);
    return text;
}

static const char *unpack_text(Arena *arena, const json_t *string) {
    const char *text = json_string_value(string);
    return text ? arena_text(arena, text, strlen(text)) : nullptr;
}

static bool unpack_texts(Arena *arena, const json_t *array, const char *const **texts, int *count) {
    *count = (int)json_array_size(array);
    const char **items = *count ? ARENA_NEW(arena, const char *, *count) : nullptr;
    *texts = items;
    for (int i = 0; i < *count; i++) {
        items[i] = unpack_text(arena, json_array_get(array, i));
        if (!items[i])
            return false;
    }
    return json_is_array(array);
}

static bool unpack_columns(Arena *arena, const json_t *array, const Column **columns, int *count) {
    *count = (int)json_array_size(array);
    Column *items = *count ? ARENA_NEW(arena, Column, *count) : nullptr;
    *columns = items;
    for (int i = 0; i < *count; i++) {
        const json_t *object = json_array_get(array, i);
        Column *column = &items[i];
        column->name = unpack_text(arena, json_object_get(object, "name"));
        column->fill_missing = json_is_true(json_object_get(object, "fill_missing"));
        column->accept_unknown = json_is_true(json_object_get(object, "accept_unknown"));
        if (!column->name || !unpack_texts(arena, json_object_get(object, "categories"),
                                           &column->categories, &column->category_count))
            return false;
    }
    return json_is_array(array);
}

static bool unpack_task(const char *name, Task *task) {
    for (int i = 0; name && i < COUNT_OF(task_names); i++) {
        *task = (Task)i;
        if (strcmp(name, task_names[i]) == 0)
            return true;
    }
    return false;
}

bool schema_from_json(Arena *arena, const char *text, Schema *schema) {
    json_t *root = json_loads(text, 0, nullptr);
    schema->has_names = json_is_true(json_object_get(root, "has_names"));
    bool sound = unpack_task(json_string_value(json_object_get(root, "task")), &schema->task) &&
                 unpack_columns(arena, json_object_get(root, "inputs"), &schema->inputs,
                                &schema->input_count) &&
                 unpack_columns(arena, json_object_get(root, "targets"), &schema->targets,
                                &schema->target_count) &&
                 unpack_texts(arena, json_object_get(root, "file_columns"), &schema->file_columns,
                              &schema->file_column_count) &&
                 unpack_texts(arena, json_object_get(root, "classes"), &schema->classes,
                              &schema->class_count);
    json_decref(root);
    return sound;
}
