#include "runtime/report/report.h"

#include "runtime/report/figures.h"
#include "runtime/report/svg.h"
#include "runtime/score/outputs.h"

#include <math.h>
#include <string.h>

static const char style[] =
    ":root{color-scheme:light dark;--page:#f4f5f7;--card:#fff;--ink:#1c2330;--soft:#5d6878;"
    "--rule:#e1e4ea}\n"
    "@media(prefers-color-scheme:dark){:root{--page:#14171c;--card:#1e232b;--ink:#e6e9ef;"
    "--soft:#9aa4b2;--rule:#333a45}}\n"
    "body{max-width:1240px;margin:auto;padding:16px;background:var(--page);color:var(--ink);"
    "font:15px/1.4 system-ui,sans-serif;overflow-wrap:anywhere}\n"
    "h1{margin:8px 0 0}h2{margin:0 0 8px;font-size:16px}header p,dt,th{color:var(--soft)}\n"
    "header p{margin:4px 0}dl{display:flex;flex-wrap:wrap;gap:8px 32px}dd{margin:0}\n"
    "dd b{font-size:24px}dd small{display:block;color:var(--soft)}\n"
    "main{columns:340px;gap:16px}\n"
    "section{margin-bottom:16px;padding:14px;border-radius:8px;background:var(--card);"
    "break-inside:avoid}\n"
    "pre{margin:0;font-size:13px;white-space:pre-wrap}\n"
    "table{width:100%;border-collapse:collapse;font-size:13px}\n"
    "td,th{padding:3px 0 3px 8px;border-bottom:1px solid var(--rule);text-align:right;"
    "white-space:nowrap}\n"
    "tr>:first-child{padding-left:0;text-align:left;white-space:pre-wrap}\n"
    ".legend{margin:4px 0 0;font-size:13px;text-align:center}.legend span{margin:0 6px}\n"
    ".legend i{display:inline-block;width:10px;height:10px;margin-right:5px;border-radius:5px}\n"
    "svg{display:block;width:100%;max-width:480px;margin:auto;font-size:11px}\n"
    "text{fill:var(--ink)}.tick{fill:var(--soft);font-size:10px}.on-dark{fill:#fff}\n"
    ".middle{text-anchor:middle}.end{text-anchor:end}.count{dominant-baseline:central}\n"
    ".grid{stroke:var(--rule)}.axes{stroke:var(--soft);fill:none}\n"
    ".guide{stroke:var(--soft);stroke-dasharray:4 3}\n"
    ".link{stroke:var(--soft);stroke-width:.4;opacity:.5}\n"
    ".dot{stroke:var(--card);stroke-width:.5}.regions{opacity:.25;shape-rendering:crispEdges}\n"
    "polyline{fill:none;stroke-width:1.6;stroke-linejoin:round}\n";

constexpr int MOST_TABLE_ROWS = 200;

// An error of 18,598 in a price reads badly as 1.86e+04.
static int digits_for(double value) {
    return value >= 1e3 && value < 1e12 ? (int)log10(value + 0.5) + 1 : 4;
}

static void put_figure(FILE *page, const char *name, double value, double guess) {
    fprintf(page, "<div><dt>%s</dt><dd><b>%.*g</b><small>constant guess: %.*g</small></dd></div>\n",
            name, digits_for(value), value, digits_for(guess), guess);
}

static void put_header(FILE *page, const Run *run, const Score *score) {
    fputs("<header><h1>", page);
    put_escaped(page, run->network->blueprint.name);
    fputs("</h1>\n<p>Trained on ", page);
    put_escaped(page, basename(run->options->data)); // a page that is passed on reveals no folders
    fprintf(page, ". Rows: %zu. Epochs: %d. Parameters: %zu.</p>\n", run->training.count,
            run->state.epochs_done, run->value_count);
    fprintf(page, "<p>Scores are on the %zu %s rows.</p>\n<dl>\n", score->rows,
            run->validation.count ? "validation" : "training");
    fprintf(page, "<div><dt>loss</dt><dd><b>%.4g</b></dd></div>\n",
            score->loss / (double)score->rows);
    if (run->schema.task == TASK_REGRESSION) {
        Fit fit = score_fit(score, ALL_OUTPUTS, false), guess = score_fit(score, ALL_OUTPUTS, true);
        put_figure(page, "RMSE", fit.rmse, guess.rmse);
        put_figure(page, "MAE", fit.mae, guess.mae);
        put_figure(page, "R²", fit.r2, guess.r2);
    } else {
        put_figure(page, "accuracy", share_of(score->correct, score->rows),
                   share_of(score->guess_correct, score->rows));
    }
    fputs("</dl></header>\n", page);
}

static void put_classes(FILE *page, Run *run, const Score *score) {
    if (!score->classes || score->tally_count > MOST_TABLE_ROWS)
        return;
    const char *const *names = run->schema.task == TASK_CLASSES
                                   ? run->schema.classes
                                   : output_names(&run->arena, &run->signature, &run->schema);
    fputs("<section id=\"classes\"><h2>Classes</h2><table>\n"
          "<tr><th>class<th>precision<th>recall<th>rows\n",
          page);
    for (int i = 0; i < score->tally_count; i++) {
        ClassTally tally = score->classes[i];
        fputs("<tr><td>", page);
        put_escaped(page, names[i]);
        fprintf(page, "</td><td>%.3f<td>%.3f<td>%zu\n", share_of(tally.correct, tally.predicted),
                share_of(tally.correct, tally.actual), tally.actual);
    }
    fputs("</table></section>\n", page);
}

static void put_page(FILE *page, Run *run) {
    const Blueprint *blueprint = &run->network->blueprint;
    const Subset *scored = run->validation.count ? &run->validation : &run->training;
    Score score = score_start(&run->arena, &run->signature, &run->schema);
    score_rows(&score, run->runner, scored->dataset, scored->rows, scored->count);

    fputs("<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>",
          page);
    put_escaped(page, blueprint->name);
    fprintf(page, ": training report</title>\n<style>\n%s</style></head><body>\n", style);
    put_header(page, run, &score);
    fputs("<main>\n", page);
    draw_diagram(page, &run->arena, blueprint);
    draw_curves(page, run);
    draw_predictions(page, run, scored);
    draw_confusion(page, &score);
    put_classes(page, run, &score);
    fputs("<section id=\"description\"><h2>Description</h2><pre>\n", page);
    put_escaped(page, blueprint->description);
    fputs("</pre></section>\n</main></body></html>\n", page);
}

bool write_report(Run *run, const char *path, Error *error) {
    NewFile file;
    if (!new_file_open(&file, path, false, error))
        return false;
    put_page(file.stream, run);
    return new_file_commit(&file, error);
}
