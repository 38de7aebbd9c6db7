// Runs each "$ command" of the tutorial, and compares what it prints with what the page shows.
#include "tests/support/rows.h"

SANDBOXED_SUITE(tutorial);

Test(tutorial, commands_do_what_the_page_says) {
    RUN_OK("cp", SOURCE_DIR "/examples/loaves.csv", SOURCE_DIR "/examples/loaves_later.csv", ".");
    const char *page = read_text(SOURCE_DIR "/docs/tutorial.md");
    for (const char *prompt = page; (prompt = strstr(prompt, "\n$ ")); prompt++) {
        const char *shown = strchr(prompt + 1, '\n') + 1, *end = shown;
        while (strncmp(end, "$ ", 2) != 0 && strncmp(end, "```", 3) != 0)
            end = strchr(end, '\n') + 1;
        Outcome outcome =
            RUN_OK("sh", "-c", arena_text(&test_arena, prompt + 3, shown - prompt - 3));
        if (end > shown)
            assert_text(outcome.out, arena_text(&test_arena, shown, end - shown));
    }
    Outcome score = RUN_OK("bakeprop", "eval", "loaves.safetensors", "loaves_later.csv", "--json");
    cr_assert(gt(dbl, json_field(score.out, "accuracy"), 0.85));
}
