#include "tests/support/rows.h"

#include <stdio.h>

SANDBOXED_SUITE(init);

// The description, once the front end has accepted it and the file has been read by it.
#define INIT(...) checked(RUN_OK("bakeprop", "init", "data", __VA_ARGS__).out, nullptr)

static const char *checked(const char *description, const char *labels) {
    Signature signature = signature_of(description);
    Schema schema;
    const char *rows =
        learnt_rows((DataRequest){.path = "data", .labels = labels}, &signature, &schema);
    cr_assert(strchr(rows, ':') == nullptr, "%s", rows);
    return description;
}

static void write_customers(void) {
    FILE *file = open_file("data", "w");
    fputs(",CustomerId,note,country,plan,store_id,age,spend,stars\n", file);
    for (int i = 0; i < 30; i++)
        fprintf(file, "%d,%d,note %c%c,NL,%s,%d,%s,%d.5,%d\n", i, 7919 * i % 1000, 'a' + i % 26,
                'a' + i / 26, (const char *[]){"basic", "pro", "", "PRO"}[i % 4], i % 3,
                i == 4  ? "NA"
                : i % 2 ? "30"
                        : "41",
                i, i % 5 + 1);
    fclose(file);
}

Test(init, guesses_each_column) {
    write_customers();
    const char *text = INIT("--target", "stars");
    const char *lines[] = {"# column1 is left out: it looks like an identifier",
                           "# CustomerId is left out: it looks like an identifier",
                           "# note is left out: an identifier or free text",
                           "# country is left out: it is constant",
                           "plan: category(\"basic\", \"pro\", missing = zeros)",
                           "store_id: category(0, 1, 2)",
                           "age: number(missing = mean)",
                           "stars: category(1, 2, 3, 4, 5)",
                           "dense 5 softmax"};
    for (int i = 0; i < COUNT_OF(lines); i++)
        assert_contains(text, lines[i]);
}

Test(init, options_overrule_guesses) {
    write_customers();
    const char *text = INIT("--target", "9", "--numbers", "stars,customerid", "--ignore", "plan, 8",
                            "--categories", "age");
    const char *lines[] = {"stars: number", "CustomerId: number", "# spend is left out: --ignore",
                           "age: category(30, 41, missing = zeros)", "dense 1  #"};
    for (int i = 0; i < COUNT_OF(lines); i++)
        assert_contains(text, lines[i]);
    assert_refused(RUN("bakeprop", "init", "data", "--target", "star"), "the nearest is `stars`");
    cr_assert(eq(int, RUN("bakeprop", "init", "data").status, 2));
}

// Thirty rows, each from a format that is given two numbers: 10 to 39, and 1 to 3 in turn.
static void write_rows(const char *header, const char *row, const char *last) {
    FILE *file = open_file("data", "w");
    fputs(header, file);
    for (int i = 0; i < 30; i++)
        fprintf(file, row, i + 10, i % 3 + 1);
    fputs(last, file);
    fclose(file);
}

Test(init, dates_and_row_numbers_are_left_out_and_postcodes_are_categories) {
    write_rows(",sold,built,user_id,zip,seat,y\n",
               "%1$d7,2024-01-0%2$d 09:30,%2$d/12/1999,%1$d,0213%2$d,%2$d-1,%1$d.5\n",
               "5,unknown,1/1/2000,,02131,1-1,7\n");
    const char *text = INIT("--target", "y");
    const char *lines[] = {"# column1 is left out",
                           "# sold is left out: dates",
                           "# built is left out: dates",
                           "# user_id is left out",
                           "zip: category(\"02131\", \"02132\", \"02133\")",
                           "seat: category("};
    for (int i = 0; i < COUNT_OF(lines); i++)
        assert_contains(text, lines[i]);
}

Test(init, amounts_written_as_text_are_no_classes) {
    write_rows("x,y\n", "%dkg,%d\n", "");
    assert_refused(RUN("bakeprop", "init", "data", "--target", "y"), "holds `10kg`");
    write_rows("y,x\n", "USD %d,%d\n", "");
    assert_refused(RUN("bakeprop", "init", "data", "--target", "y"),
                   "is text with 30 different values, such as `USD 10`");
}

Test(init, a_row_of_totals_is_found_under_any_name) {
    write_rows("shop,y,x\n", "s%1$d,%1$d,%2$d\n", "Gesamt,735,60\n");
    assert_refused(RUN("bakeprop", "init", "data", "--target", "y"),
                   "data:32: error: the last row looks like a total");
}

Test(init, a_rare_class_is_named_and_a_likely_slip_queried) {
    write_rows("x,y\n", "%d.5,grade %d\n", "7,spoilt\n");
    assert_contains(INIT("--target", "y"), "\"spoilt\", has 1 row. `balance classes`");
    write_rows("x,y\n", "%d.5,grade %d\n", "7,grade 1.\n");
    assert_contains(INIT("--target", "y"), "Is it a slip for \"grade 1\"?");
}

Test(init, several_targets) {
    file_of("x,a,b,c,d\n1.5,1,0,yes,0.5\n2.5,0,1,no,7\n3.5,0,1,yes,2\n");
    assert_contains(INIT("--target", "a,b"), "dense 2 softmax");
    assert_contains(INIT("--target", "a,c"), "dense 2 sigmoid");
    assert_contains(INIT("--target", "a,d"), "dense 2  #");
    assert_refused(RUN("bakeprop", "init", "data", "--target", "c,d"), "a network for each target");
}

Test(init, other_formats_need_no_target) {
    file_of("2 3 2\n1 2 3\n0 1\n4 5 6\n1 0\n");
    assert_contains(INIT(nullptr), "input 3\n");
    file_of("+1 2:1\n-1 7:1\n");
    assert_contains(INIT(nullptr), "input 7\n");
    write_npy("data", "<f4", false, "(2, 3)", (float[]){1, 2, 0.5F, 3, 4, 1.5F}, 24);
    assert_contains(INIT(nullptr), "input 2\n");
    write_npy("data", "|u1", false, "(2, 2, 3)", "abcdefghijkl", 12);
    write_npy("labels", "|u1", false, "(2,)", "\3\5", 2);
    assert_contains(checked(RUN_OK("bakeprop", "init", "data", "--labels", "labels").out, "labels"),
                    "input 1x2x3");
    assert_refused(RUN("bakeprop", "init", "data"), "--labels");
}

Test(init, a_slip_in_a_column_of_numbers_is_no_category) {
    file_of("x,y\n1.5,a\n2.5,b\n3.O,a\n4.5,b\n");
    assert_refused(RUN("bakeprop", "init", "data", "--target", "y"),
                   "data:4: error: column 1 (`x`) holds `3.O`");
    file_of("x,y\n1,a\n2,b\n3,a\n4,b\n5,a\n6,b\n7,a\n8,b\n9,a\n10,b\n-,a\n-,b\n-,a\n-,b\n");
    assert_refused(RUN("bakeprop", "init", "data", "--target", "y"), "holds `-`");
    file_of("x,y\n12 kg,a\n15 kg,b\n17 kg,a\n11 kg,b\n");
    assert_refused(RUN("bakeprop", "init", "data", "--target", "y"), "holds `12 kg`");
}

Test(init, any_names_and_values_train_and_come_back) {
    FILE *file = open_file("data", "w");
    fputs("input,\"a \"\"b\"\", #c\\\",x,x,\"two\nlines\",été\n", file);
    for (int i = 0; i < 20; i++)
        fputs(i % 2 ? "1,*/,1,2,007,\"%s,\n\"\"\"\n" : "2,\\,3,4,-0,</script>\n", file);
    fclose(file);
    write_text("net.nn", INIT("--target", "été", "--categories", "5"));
    RUN_OK("bakeprop", "train", "net.nn", "data", "-o", "model");
    assert_contains(RUN_OK("bakeprop", "predict", "model", "data", "--keep", "a \"b\", #c\\,5").out,
                    "été\n\\,-0,</script>\n*/,007,\"%s,\n\"\"\"\n");
}

Test(init, several_yes_or_no_targets_train_and_score) {
    file_of("x,big,odd\n1.5,no,yes\n2.5,no,no\n3.5,yes,yes\n4.5,yes,no\n");
    write_text("net.nn", INIT("--target", "big,odd"));
    RUN_OK("bakeprop", "train", "net.nn", "data", "-o", "model");
    cr_assert(gt(dbl,
                 json_field(RUN_OK("bakeprop", "eval", "model", "data", "--json").out, "accuracy"),
                 0.7));
    assert_contains(RUN_OK("bakeprop", "predict", "model", "data").out, "big,odd\nno,");
}
