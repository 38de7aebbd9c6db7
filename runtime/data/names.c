#include "runtime/data/names.h"

#include "runtime/data/labels.h"
#include "runtime/data/number.h"
#include "runtime/support/spelling.h"

#include <string.h>

// "Body Mass" and "body_mass" are loosely the same.
static Label name_key(Arena *arena, const char *name, bool loosely) {
    if (!loosely)
        return name_label(name);
    char *key = arena_text(arena, name, strlen(name));
    for (char *c = key; *c; c++)
        *c = *c == '_' ? ' ' : *c >= 'A' && *c <= 'Z' ? *c - 'A' + 'a' : *c;
    return name_label(key);
}

// Matches what is still unplaced with the columns that are still free.
static void match_names(Arena *arena, ColumnNames file, const char *const *wanted, int count,
                        bool loosely, int *places, bool *taken) {
    Labels free_names = {.arena = arena, .any_case = loosely};
    int *columns = ARENA_NEW(arena, int, file.count);
    for (int i = 0; i < file.count; i++) {
        if (taken[i])
            continue;
        Label key = name_key(arena, file.names[i], loosely);
        int twin = labels_find(&free_names, key);
        if (twin >= 0)
            columns[twin] = -1;
        else
            columns[labels_add(&free_names, key)] = i;
    }
    for (int i = 0; i < count; i++) {
        int found =
            places[i] < 0 ? labels_find(&free_names, name_key(arena, wanted[i], loosely)) : -1;
        if (found >= 0 && columns[found] >= 0 && !taken[columns[found]]) {
            places[i] = columns[found];
            taken[places[i]] = true;
        }
    }
}

void find_columns(ColumnNames file, const char *const *wanted, int count, int *places) {
    Arena arena = {};
    bool *taken = ARENA_NEW(&arena, bool, file.count);
    for (int i = 0; i < count; i++)
        places[i] = -1;
    match_names(&arena, file, wanted, count, false, places, taken);
    match_names(&arena, file, wanted, count, true, places, taken);
    arena_free(&arena);
}

bool fail_no_column(Error *error, ColumnNames file, const char *name, const char *purpose) {
    fail_at(error, file.path, 0, "it has no column `%.200s`, %s", name, purpose);
    const char *nearest = nearest_word(name, file.names, file.count);
    if (nearest && is_misspelling_of(name, nearest))
        return with_hint(error, "the nearest is `%.200s`", nearest);
    return with_hint(error, "its %d columns run from `%.200s` to `%.200s`", file.count,
                     file.names[0], file.names[file.count - 1]);
}

// A name wins over a number.
static int pick_column(ColumnNames file, const char *word) {
    int place = -1;
    find_columns(file, &word, 1, &place);
    double number = label_of(word).value;
    bool is_number = is_whole(number) && number >= 1 && number <= file.count;
    return place < 0 && is_number ? (int)number - 1 : place;
}

static const char *without_blanks(Arena *arena, const char *start, const char *end) {
    while (start < end && *start == ' ')
        start++;
    while (end > start && end[-1] == ' ')
        end--;
    return arena_text(arena, start, (size_t)(end - start));
}

bool pick_columns(Arena *arena, ColumnNames file, const char *option, const char *list,
                  int **places, int *count, Error *error) {
    *places = nullptr;
    *count = 0;
    while (list) {
        const char *end = strchrnul(list, ','), *first = without_blanks(arena, list, end);
        int place = pick_column(file, first);
        while (place < 0 && *end) { // a name may hold commas itself
            end = strchrnul(end + 1, ',');
            place = pick_column(file, without_blanks(arena, list, end));
        }
        if (place < 0)
            return fail_no_column(error, file, first,
                                  arena_format(arena, "which %s names", option));
        ARENA_PUSH(arena, *places, *count, place);
        list = *end ? end + 1 : nullptr;
    }
    return true;
}
