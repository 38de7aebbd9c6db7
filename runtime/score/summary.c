#include "runtime/score/summary.h"

#include "runtime/score/outputs.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

constexpr int LISTED_OUTPUT_LIMIT = 40;
constexpr int NAME_WIDTH_LIMIT = 40;
constexpr int CONFUSION_HEADING_WIDTH = 10;

static bool starts_character(char byte) { return (byte & 0xC0) != 0x80; }

static int width_of(const char *name, int most) {
    int width = 0;
    for (; *name && width < most; name++)
        width += starts_character(*name);
    return width;
}

// Keeps the table's lines whole, and a file's escape sequences off the terminal.
static void print_name(const char *name, int most) {
    for (; *name && (most > 0 || !starts_character(*name)); name++) {
        most -= starts_character(*name);
        putchar(iscntrl((unsigned char)*name) ? ' ' : *name);
    }
}

static void print_first_cell(const char *name, int width) {
    print_name(name, width);
    printf("%*s", width - width_of(name, width), "");
}

static int widest(const char *const *names, int count, int least) {
    for (int i = 0; i < count; i++)
        if (width_of(names[i], NAME_WIDTH_LIMIT) > least)
            least = width_of(names[i], NAME_WIDTH_LIMIT);
    return least;
}

static void print_share(size_t part, size_t whole) {
    if (whole)
        printf("  %9.4f", share_of(part, whole));
    else
        printf("  %9s", "-");
}

static void print_classes(const Score *score, const char *heading, const char *const *names) {
    int width = widest(names, score->tally_count, (int)strlen(heading));
    printf("\n%-*s  %9s  %9s  %9s  %9s\n", width, heading, "precision", "recall", "F1", "rows");
    for (int i = 0; i < score->tally_count; i++) {
        ClassTally tally = score->classes[i];
        print_first_cell(names[i], width);
        print_share(tally.correct, tally.predicted);
        print_share(tally.correct, tally.actual);
        print_share(2 * tally.correct, tally.predicted + tally.actual);
        printf("  %9zu\n", tally.actual);
    }
}

static int confusion_column_width(const Score *score, int predicted) {
    int digits = snprintf(nullptr, 0, "%zu", score->classes[predicted].predicted);
    int heading = width_of(score->schema->classes[predicted], CONFUSION_HEADING_WIDTH);
    return digits > heading ? digits : heading;
}

static void print_confusion(const Score *score) {
    const char *const *names = score->schema->classes;
    int count = score->tally_count, width = widest(names, count, 1);
    printf("\nconfusion matrix (a row for each actual class, a column for each predicted)\n%*s",
           width, "");
    for (int column = 0; column < count; column++) {
        int room = confusion_column_width(score, column);
        printf("  %*s", room - width_of(names[column], room), "");
        print_name(names[column], room);
    }
    for (int row = 0; row < count; row++) {
        putchar('\n');
        print_first_cell(names[row], width);
        for (int column = 0; column < count; column++)
            printf("  %*zu", confusion_column_width(score, column),
                   score->confusion[row * count + column]);
    }
    putchar('\n');
}

static void print_fits(const Score *score, const char *const *names) {
    Fit fit = score_fit(score, ALL_OUTPUTS, false), guess = score_fit(score, ALL_OUTPUTS, true);
    printf("RMSE      %12.6g  %14.6g\n", fit.rmse, guess.rmse);
    printf("MAE       %12.6g  %14.6g\n", fit.mae, guess.mae);
    printf("R²        %12.4f  %14.4f\n", fit.r2, guess.r2);
    int count = score->tally_count;
    if (count == 1 || count > LISTED_OUTPUT_LIMIT)
        return;
    int width = widest(names, count, (int)strlen("output"));
    printf("\n%-*s  %11s  %11s  %8s  %11s  %11s  %8s\n", width, "output", "RMSE", "MAE", "R² ",
           "guess RMSE", "guess MAE", "guess R²");
    for (int i = 0; i < count; i++) {
        print_first_cell(names[i], width);
        for (int of_guess = 0; of_guess <= 1; of_guess++) {
            fit = score_fit(score, i, of_guess);
            printf("  %11.6g  %11.6g  %*.4f", fit.rmse, fit.mae, 7 + of_guess, fit.r2);
        }
        putchar('\n');
    }
}

void print_score(const Score *score, const double *guess_loss) {
    const Schema *schema = score->schema;
    printf("rows      %12zu\n\n          %12s  %14s\n", score->rows, "model", "constant guess");
    printf("loss      %12.6g", score->loss / (double)score->rows);
    if (guess_loss)
        printf("  %14.6g", *guess_loss / (double)score->rows);
    putchar('\n');
    if (schema->task != TASK_REGRESSION)
        printf("accuracy  %12.4f  %14.4f%s\n", share_of(score->correct, score->rows),
               share_of(score->guess_correct, score->rows),
               schema->task == TASK_MULTILABEL ? "  (rows with every label right)" : "");
    Arena arena = {};
    if (schema->task == TASK_CLASSES)
        print_classes(score, "class", schema->classes);
    else if (schema->task == TASK_MULTILABEL)
        print_classes(score, "label", output_names(&arena, score->signature, schema));
    else
        print_fits(score, output_names(&arena, score->signature, schema));
    if (score->confusion)
        print_confusion(score);
    arena_free(&arena);
}

void print_score_as_json(const Score *score) {
    printf("{\"rows\": %zu, \"loss\": %.9g, ", score->rows, score->loss / (double)score->rows);
    if (score->schema->task != TASK_REGRESSION) {
        printf("\"accuracy\": %.9g}\n", share_of(score->correct, score->rows));
        return;
    }
    Fit fit = score_fit(score, ALL_OUTPUTS, false);
    printf("\"rmse\": %.9g, \"mae\": %.9g, \"r2\": %.9g}\n", fit.rmse, fit.mae, fit.r2);
}

void note_skipped_rows(const char *path, size_t count) {
    if (count)
        fprintf(stderr, "%s: note: skipped %zu row%s with no target\n", path, count,
                count == 1 ? "" : "s");
}
