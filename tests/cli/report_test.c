#include "tests/support/training.h"

SANDBOXED_SUITE(report);

// Loads the report in a frame of each width, and writes what the browser made of it.
static const char inspector[] =
    "<!DOCTYPE html><meta charset=utf-8><pre></pre><script>\n"
    "function inspect(frame) {\n"
    "  const page = frame.contentDocument, all = query => [...page.querySelectorAll(query)];\n"
    "  const clipped = all('svg text').filter(text => {\n"
    "    const a = text.getBoundingClientRect(), b = text.closest('svg').getBoundingClientRect();\n"
    "    return a.left < b.left - 2 || a.right > b.right + 2 || a.bottom > b.bottom + 2; });\n"
    "  document.querySelector('pre').append([`width ${frame.width}:`,\n"
    "    page.documentElement.scrollWidth > frame.width ? 'overflows' : 'fits',\n"
    "    `clipped=${clipped.map(text => text.textContent)}`,\n"
    "    `foreign=${all('script, img, link, [src], [href]').length}`,\n"
    "    all('section').filter(card => card.offsetHeight > 50).map(card => card.id),\n"
    "    all('#classes td:first-child').map(cell => encodeURIComponent(cell.textContent))\n"
    "  ].join(' ') + '\\n');\n"
    "}</script>\n"
    "<iframe src=report.html width=320 onload=inspect(this)></iframe>\n"
    "<iframe src=report.html width=1300 onload=inspect(this)></iframe>\n";

Test(report, lays_out_in_a_browser_and_keeps_labels_as_text) {
    const char *const labels[] = {"</script><img src=x>", "\"a \"\"b\"\" &amp; \\ */ %s\"",
                                  "\"two\nlines\""};
    write_labelled_blobs(STATEFUL_CLASSIFIER, 300, labels);
    expect_success(TRAIN_NET("-o", "m", "--epochs", "700", "--report", "report.html"));
    assert_contains(read_text("report.html"), "best: epoch ");
    write_text("inspector.html", inspector);
    const char *found = RUN_OK("chromium", "--headless", "--no-sandbox", "--disable-gpu",
                               "--user-data-dir=profile", "--disable-background-networking",
                               "--allow-file-access-from-files", "--dump-dom", "inspector.html")
                            .out;
    for (int narrow = 0; narrow <= 1; narrow++)
        assert_contains(found, arena_format(&test_arena, "width %d: %s", narrow ? 320 : 1300,
                                            "fits clipped= foreign=0 network,loss,accuracy,"
                                            "boundary,confusion,classes,description "
                                            "%3C%2Fscript%3E%3Cimg%20src%3Dx%3E,"
                                            "a%20%22b%22%20%26amp%3B%20%5C%20*%2F%20%25s,"
                                            "two%0Alines\n"));
}

Test(report, writes_large_errors_in_full) {
    write_text("net.nn", PLAIN_LINE);
    write_text("data.csv", "x,price\n1,100000\n2,346912\n");
    expect_success(TRAIN_NET("-o", "m", "--epochs", "1", "--report", "report.html"));
    assert_contains(read_text("report.html"), "constant guess: 123456<");
}

Test(report, plots_a_regression_even_of_one_epoch_and_one_value) {
    write_text("net.nn", PLAIN_LINE);
    write_text("data.csv", "x,<y>\n1,2\n1,2\n");
    expect_success(TRAIN_NET("-o", "m", "--epochs", "1", "--report", "report.html"));
    const char *page = strstr(read_text("report.html"), "<body>");
    assert_contains(page, "predicted &#60;y&#62;");
    cr_assert(eq(int, count_of_text(page, "class=\"dot\""), 3));
    cr_assert(strstr(page, "nan") == nullptr && !strstr(page, "inf") && !strstr(page, "confusion"));
}
