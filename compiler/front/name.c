// The network's name, and other words that reach generated C.
#include "compiler/front/arguments.h"
#include "compiler/front/spell.h"

#include <ctype.h>
#include <string.h>

// The keywords of C and C++. A name only ever starts a symbol, so `xor` and the other words that
// C++ takes for operators can stay: they are the names of the first networks that anyone writes.
static const char keywords[] =
    " alignas alignof asm auto bool break case catch char char8_t char16_t char32_t class co_await"
    " co_return co_yield concept const const_cast consteval constexpr constinit continue decltype"
    " default delete do double dynamic_cast else enum explicit export extern false float for friend"
    " goto if inline int long mutable namespace new noexcept nullptr operator private protected"
    " public register reinterpret_cast requires restrict return short signed sizeof static"
    " static_assert static_cast struct switch template this thread_local throw true try typedef"
    " typeid typename typeof typeof_unqual union unsigned using virtual void volatile wchar_t"
    " while ";

static bool is_reserved(Arena *arena, const char *name) {
    // A trainer is built beside its Makefile.
    return name[0] == '_' || strcmp(name, "Makefile") == 0 ||
           strstr(keywords, arena_format(arena, " %s ", name));
}

bool check_plain_name(Checker *checker, const Node *word, const char *what) {
    if (word->kind != NODE_WORD || !is_identifier(word->text))
        return report(checker->diagnostics, word->span,
                      "%s must be a word of ASCII letters, digits and `_`", what);
    if (strlen(word->text) > NAME_BYTES_LIMIT)
        return report(checker->diagnostics, word->span, "%s may have at most %d characters", what,
                      NAME_BYTES_LIMIT);
    return true;
}

// "nets/2-layer (old).nn" gives "net_2_layer_old".
static const char *name_from_path(Arena *arena, const char *path) {
    const char *slash = strrchr(path, '/'), *stem = slash ? slash + 1 : path;
    const char *dot = strrchr(stem, '.'), *end = dot ? dot : stem + strlen(stem);
    char *name = arena_allocate(arena, NAME_BYTES_LIMIT + 1, 1);
    int length = 0;
    for (; stem < end && length < NAME_BYTES_LIMIT; stem++)
        if (isascii(*stem) && isalnum((unsigned char)*stem))
            name[length++] = *stem;
        else if (length > 0 && name[length - 1] != '_')
            name[length++] = '_';
    if (length == 0)
        return "net";
    if (name[length - 1] == '_')
        name[length - 1] = '\0';
    bool usable = is_identifier(name) && !is_reserved(arena, name);
    return usable ? name : name_from_path(arena, arena_format(arena, "net_%s", name));
}

void read_name(Checker *checker, const char *path) {
    Blueprint *blueprint = &checker->network->blueprint;
    blueprint->name = name_from_path(checker->arena, path);
    const Node *name = sole_operand(checker, find_setting(checker, "network"), "network digits");
    if (!name || !check_plain_name(checker, name, "a network's name") ||
        !check_no_arguments(checker, name))
        return;
    blueprint->name = name->text;
    if (is_reserved(checker->arena, name->text)) {
        report(checker->diagnostics, name->span, "`%s` is reserved in C, C++ or make", name->text);
        hint(checker->diagnostics, "try `network %s`", name_from_path(checker->arena, name->text));
    }
}
