#include "runtime/options.h"

#include "runtime/support/spelling.h"
#include "runtime/version.h"

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

constexpr int EPOCHS_LIMIT = 1'000'000'000;
constexpr int THREADS_LIMIT = 1024;

typedef enum { FLAG, TEXT, INPUT_FILE, OUTPUT_FILE, EPOCHS, THREADS, RATE, SEED } ValueKind;

typedef struct {
    const char *name, *value; // an operand's name has no dash
    OptionGroup group;
    ValueKind kind;
    size_t field;
    const char *help;
} Option;

#define AT(field) offsetof(Options, field)

static const Option all_options[] = {
    {"NET.nn", nullptr, 0, INPUT_FILE, AT(network), "the network's description"},
    {"MODEL", nullptr, 0, INPUT_FILE, AT(model), "a model file, as train or import writes it"},
    {"DATA", nullptr, 0, INPUT_FILE, AT(data),
     "CSV, TSV, IDX, NPY, FANN or libsvm; - is standard input"},
    {"WEIGHTS", nullptr, 0, INPUT_FILE, AT(weights),
     "a model, a state_dict as safetensors, or JSON"},
    {"-o", "PATH", TAKES_OUTPUT, OUTPUT_FILE, AT(output), "where to write the result (required)"},
    {"--target", "COLUMNS", TAKES_GUESSES, TEXT, AT(target),
     "what to predict: names or numbers, with commas between"},
    {"--ignore", "COLUMNS", TAKES_GUESSES, TEXT, AT(ignore), "leave these columns out"},
    {"--numbers", "COLUMNS", TAKES_GUESSES, TEXT, AT(numbers), "take these columns as numbers"},
    {"--categories", "COLUMNS", TAKES_GUESSES, TEXT, AT(categories),
     "take these columns as categories"},
    {"--valid", "DATA", TAKES_TRAINING, INPUT_FILE, AT(valid),
     "validate on this file after each epoch"},
    {"--valid-labels", "FILE", TAKES_TRAINING, INPUT_FILE, AT(valid_labels),
     "the targets of --valid, if they are kept apart"},
    {"--epochs", "N", TAKES_TRAINING, EPOCHS, AT(epochs), "the most epochs to run"},
    {"--rate", "R", TAKES_TRAINING, RATE, AT(rate), "the learning rate"},
    {"--seed", "N", TAKES_TRAINING, SEED, AT(seed),
     "the seed of weights, split, shuffle and dropout"},
    {"--no-shuffle", nullptr, TAKES_TRAINING, FLAG, AT(no_shuffle), "take the rows in file order"},
    {"--init", "WEIGHTS", TAKES_TRAINING, INPUT_FILE, AT(init),
     "start from a model, a state_dict or JSON"},
    {"--resume", nullptr, TAKES_TRAINING, FLAG, AT(resume), "go on from MODEL.checkpoint"},
    {"--log", "FILE", TAKES_TRAINING, OUTPUT_FILE, AT(log), "write a line of JSON for each epoch"},
    {"--report", "FILE.html", TAKES_TRAINING, OUTPUT_FILE, AT(report),
     "write a page of pictures of the run"},
    {"--trace", nullptr, TAKES_TRAINING, FLAG, AT(trace),
     "print the loss and updates of every step"},
    {"--json", nullptr, TAKES_JSON, FLAG, AT(json), "print the scores as one JSON object"},
    {"--probabilities", nullptr, TAKES_PREDICTION, FLAG, AT(probabilities),
     "print a column for each class"},
    {"--keep", "COLUMNS", TAKES_PREDICTION, TEXT, AT(keep), "copy these columns, such as an id"},
    {"--fill", nullptr, TAKES_FILL, FLAG, AT(fill), "fill the gaps in every input column"},
    {"--labels", "FILE", TAKES_DATA, INPUT_FILE, AT(labels),
     "targets kept apart from the inputs (IDX, NPY)"},
    {"--header", nullptr, TAKES_DATA, FLAG, AT(header), "the first row names the columns"},
    {"--no-header", nullptr, TAKES_DATA, FLAG, AT(no_header), "the first row is data"},
    {"--encoding", "NAME", TAKES_DATA, TEXT, AT(encoding), "the text's encoding, if not UTF-8"},
    {"--double", nullptr, TAKES_EXPORT, FLAG, AT(double_inputs), "take inputs as double"},
    {"--int8", "DATA", TAKES_EXPORT, INPUT_FILE, AT(int8), "use 8-bit weights, calibrated on DATA"},
    {"--gradient", nullptr, TAKES_EXPORT, FLAG, AT(gradient),
     "add the outputs' gradient with respect to the inputs"},
    {"--trainable", nullptr, TAKES_EXPORT, FLAG, AT(trainable), "add a training step"},
    {"--threads", "N", TAKES_THREADS, THREADS, AT(threads),
     "how many threads to use (default: as many as pay)"},
    {"--isa", "NAME", TAKES_ISA, TEXT, AT(isa), "native, avx512, avx2, neon, generic or scalar"},
    {"--mpi", nullptr, TAKES_MPI, FLAG, AT(mpi), "make a trainer that runs under mpirun"},
    {"--dump", "STAGE", TAKES_DUMP, TEXT, AT(dump), "print a stage: ast, steps or plan"},
};

constexpr int OPTION_COUNT = COUNT_OF(all_options);

static void *field_of(Options *options, const Option *option) {
    return (char *)options + option->field;
}

static bool is_word(const char *text, size_t length, const char *word) {
    return strlen(word) == length && memcmp(text, word, length) == 0;
}

static const Option *find_option(const char *text, size_t length) {
    for (int i = 0; i < OPTION_COUNT; i++)
        if (is_word(text, length, all_options[i].name))
            return &all_options[i];
    return nullptr;
}

// Takes the first operand off a list such as "NET.nn DATA"; null at its end.
static const Option *next_operand(const char **operands) {
    size_t length = strcspn(*operands, " ");
    const Option *operand = find_option(*operands, length);
    *operands += length + strspn(*operands + length, " ");
    return operand;
}

static const char *usage_of(Arena *arena, const Command *command) {
    bool has_output = command->takes & TAKES_OUTPUT;
    return arena_format(arena, "%s %s%s%s", command->name, command->operands,
                        has_output ? " -o " : "", has_output ? command->output : "");
}

static void print_program_help(Arena *arena, const Command *commands, int count) {
    const char *program = program_invocation_short_name;
    printf("usage: %s COMMAND [options]\n\ncommands:\n", program);
    for (int i = 0; i < count; i++)
        printf("  %-31s %s\n", usage_of(arena, &commands[i]), commands[i].summary);
    printf("\n`%s COMMAND --help` lists a command's options; --version prints the version.\n",
           program);
}

static void print_command_help(Arena *arena, const Command *command) {
    printf("usage: %s %s [options]\n\n%s\n\n", program_invocation_short_name,
           usage_of(arena, command), command->summary);
    const char *operands = command->operands;
    for (const Option *operand; (operand = next_operand(&operands));)
        printf("  %-21s %s\n", operand->name, operand->help);
    printf("\noptions:\n");
    for (const Option *option = all_options; option < all_options + OPTION_COUNT; option++) {
        const char *value = option->group == TAKES_OUTPUT ? command->output : option->value;
        if (option->group & command->takes)
            printf("  %-21s %s\n", arena_format(arena, "%s %s", option->name, value ? value : ""),
                   option->help);
    }
    printf("  %-21s %s\n", "-h, --help", "print this help");
}

static bool suggest(const char *word, const char *const *known, int count, Error *error) {
    const char *nearest = nearest_word(word, known, count);
    if (nearest && is_misspelling_of(word, nearest))
        with_hint(error, "did you mean `%s`?", nearest);
    return false;
}

static bool unknown_option(const Command *command, const char *name, Error *error) {
    const char *known[OPTION_COUNT];
    int count = 0;
    for (int i = 0; i < OPTION_COUNT; i++)
        if (all_options[i].group & command->takes)
            known[count++] = all_options[i].name;
    fail_usage(error, "`%s` has no option `%s`", command->name, name);
    return suggest(name, known, count, error);
}

static bool read_whole(const Option *option, const char *text, uint64_t least, uint64_t most,
                       uint64_t *whole, Error *error) {
    char *end = nullptr;
    errno = 0;
    *whole = strtoull(text, &end, 10);
    return (isdigit((unsigned char)text[0]) && !*end && !errno && *whole >= least &&
            *whole <= most) ||
           fail_usage(error, "%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not `%s`",
                      option->name, least, most, text);
}

static bool set_value(Options *options, const Option *option, const char *text, Error *error) {
    uint64_t whole = 0;
    char *end = nullptr;
    switch (option->kind) {
    case EPOCHS:
    case THREADS:
        if (!read_whole(option, text, 1, option->kind == EPOCHS ? EPOCHS_LIMIT : THREADS_LIMIT,
                        &whole, error))
            return false;
        *(int *)field_of(options, option) = (int)whole;
        return true;
    case SEED:
        options->has_seed = true;
        return read_whole(option, text, 0, UINT64_MAX, &options->seed, error);
    case RATE:
        options->rate = strtod(text, &end);
        return (!*end && options->rate > 0 && options->rate <= FLT_MAX) ||
               fail_usage(error, "--rate takes a number above 0, not `%s`", text);
    default:
        *(const char **)field_of(options, option) = text;
        return text[0] || fail_usage(error, "%s is empty", option->name);
    }
}

// Reads `--name`, `--name=value`, `--name value` or `-ovalue`, and moves past a separate value.
static bool read_option(Arena *arena, const Command *command, char ***words, Options *options,
                        Error *error) {
    const char *word = **words;
    bool joined_output = word[1] == 'o';
    size_t length = joined_output ? 2 : strcspn(word, "=");
    const Option *option =
        is_word(word, length, "--output") ? find_option("-o", 2) : find_option(word, length);
    if (!option || !(option->group & command->takes))
        return unknown_option(command, arena_text(arena, word, length), error);
    if (option->kind == FLAG) {
        *(bool *)field_of(options, option) = true;
        return !word[length] || fail_usage(error, "%s takes no value", option->name);
    }
    if (word[length])
        return set_value(options, option, word + length + !joined_output, error);
    const char *value = *++*words;
    if (!value || strncmp(value, "--", 2) == 0)
        return fail_usage(error, "%s needs a value", option->name);
    return set_value(options, option, value, error);
}

static bool has_ending(const char *path, const char *ending) {
    const char *dot = path ? strrchr(path, '.') : nullptr;
    return dot && strcmp(dot, ending) == 0;
}

static bool read_words(Arena *arena, const Command *command, char **words, Options *options,
                       Error *error) {
    const char *operands = command->operands;
    for (bool only_operands = false; *words; words++) {
        if (!only_operands && strcmp(*words, "--") == 0) {
            only_operands = true;
        } else if (!only_operands && (*words)[0] == '-' && (*words)[1]) {
            if (!read_option(arena, command, &words, options, error))
                return false;
        } else {
            const Option *operand = next_operand(&operands);
            if (!operand)
                return fail_usage(error, "`%s` is one argument too many", *words);
            if (!set_value(options, operand, *words, error))
                return false;
        }
    }
    if (*operands)
        return fail_usage(error, "`%s` needs %s", command->name, operands);
    if ((command->takes & TAKES_OUTPUT) && !options->output)
        return fail_usage(error, "`%s` needs -o %s", command->name, command->output);
    if (has_ending(options->data, ".nn") || has_ending(options->data, ".safetensors"))
        return fail_usage(error, "`%s` stands where the data should", options->data);
    if (has_ending(options->model, ".nn"))
        return fail_usage(error, "`%s` needs the model that `train` makes from `%s`", command->name,
                          options->model);
    if (options->header && options->no_header)
        return fail_usage(error, "--header and --no-header contradict each other");
    if (options->valid_labels && !options->valid)
        return fail_usage(error, "--valid-labels needs --valid");
    return true;
}

typedef struct {
    const char *role, *path;
    bool written;
} FileUse;

static bool is_standard_stream(const char *path) { return strcmp(path, "-") == 0; }

// Two paths to one file get the same text, even if it does not exist yet. Devices get none.
static const char *identity_of(Arena *arena, const FileUse *use) {
    struct stat status;
    const char *name = "";
    if (is_standard_stream(use->path)) {
        if (fstat(use->written ? STDOUT_FILENO : STDIN_FILENO, &status) != 0)
            return nullptr;
    } else if (stat(use->path, &status) != 0) {
        name = basename(use->path);
        if (stat(arena_format(arena, "%.*s.", (int)(name - use->path), use->path), &status) != 0)
            return nullptr;
    }
    if (!name[0] && !S_ISREG(status.st_mode))
        return nullptr;
    return arena_format(arena, "%ju %ju %s", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino,
                        name);
}

static bool check_pair(Arena *arena, const FileUse *a, const FileUse *b, Error *error) {
    if (!a->written && !b->written)
        return !is_standard_stream(a->path) || !is_standard_stream(b->path) ||
               fail_usage(error, "%s and %s cannot both be standard input", a->role, b->role);
    const char *first = identity_of(arena, a), *second = identity_of(arena, b);
    if (!first || !second || strcmp(first, second) != 0)
        return true;
    const FileUse *output = b->written ? b : a, *other = b->written ? a : b;
    fail_at(error, output->path, 0, "%s would overwrite this file, which is also an %s (%s)",
            output->role, other->written ? "output" : "input", other->role);
    return with_hint(error, "write to another path");
}

static bool check_files(Arena *arena, const Command *command, Options *options, Error *error) {
    FileUse uses[OPTION_COUNT + 1];
    int count = 0;
    for (const Option *option = all_options; option < all_options + OPTION_COUNT; option++) {
        if (option->kind != INPUT_FILE && option->kind != OUTPUT_FILE)
            continue;
        const char *path = *(const char **)field_of(options, option);
        if (!path)
            continue;
        if (option->kind == OUTPUT_FILE && option->field != AT(log) && is_standard_stream(path))
            return fail_usage(error, "%s takes a path, not `-`", option->name);
        uses[count++] = (FileUse){option->name, path, option->kind == OUTPUT_FILE};
    }
    if (command->takes & TAKES_TRAINING)
        uses[count++] = (FileUse){"the checkpoint", checkpoint_path(arena, options), true};
    for (int i = 0; i < count; i++)
        for (int j = i + 1; j < count; j++)
            if (!check_pair(arena, &uses[i], &uses[j], error))
                return false;
    return true;
}

const char *checkpoint_path(Arena *arena, const Options *options) {
    return arena_format(arena, "%s.checkpoint", options->output);
}

DataRequest data_request(const Options *options, const char *path, const char *labels) {
    return (DataRequest){.path = path,
                         .labels = labels,
                         .encoding = options->encoding,
                         .header = options->header,
                         .no_header = options->no_header,
                         .fill = options->fill};
}

static bool has_word(char **words, const char *word) {
    for (; *words && strcmp(*words, "--") != 0; words++)
        if (strcmp(*words, word) == 0)
            return true;
    return false;
}

static bool run_command(Arena *arena, const Command *command, char **words, Error *error) {
    Options options = {};
    if (read_words(arena, command, words, &options, error))
        return check_files(arena, command, &options, error) && command->run(arena, &options, error);
    if (!error->hint[0])
        with_hint(error, "usage: %s %s [options]; --help lists them", program_invocation_short_name,
                  usage_of(arena, command));
    return false;
}

static bool run_words(Arena *arena, const Command *commands, int count, char **words,
                      Error *error) {
    if (has_word(words, "--version")) {
        printf("bakeprop %s\n", BAKEPROP_VERSION);
        return true;
    }
    bool help_first = *words && strcmp(*words, "help") == 0;
    bool help = help_first || has_word(words, "--help") || has_word(words, "-h");
    words += help_first;
    if (help && (!*words || **words == '-')) {
        print_program_help(arena, commands, count);
        return true;
    }
    const char **names = ARENA_NEW(arena, const char *, count);
    for (int i = 0; i < count && *words; i++) {
        names[i] = commands[i].name;
        if (strcmp(*words, names[i]) != 0)
            continue;
        if (help)
            print_command_help(arena, &commands[i]);
        return help || run_command(arena, &commands[i], words + 1, error);
    }
    if (*words)
        fail_usage(error, "there is no command `%s`", *words);
    else
        fail_usage(error, "no command was given");
    with_hint(error, "usage: %s COMMAND [options]; --help lists the commands",
              program_invocation_short_name);
    return *words && suggest(*words, names, count, error);
}

int run_command_line(const Command *commands, int command_count, int argc, char **argv) {
    signal(SIGXFSZ, SIG_IGN); // so that a limit on file sizes is reported like a full disk
    Arena arena = {};
    Error error = {};
    bool done = run_words(&arena, commands, command_count, argv + (argc > 0), &error);
    if ((fflush(stdout) != 0 || ferror(stdout)) && done) {
        done = false;
        if (errno != EPIPE) // a reader that has had enough, such as `head`, needs no message
            fail(&error, "cannot write to standard output: %s", strerror(errno));
    }
    arena_free(&arena);
    return done ? 0 : error_report(&error);
}
