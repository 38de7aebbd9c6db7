// Each format and each way of saving a table gives the same numbers, or a message with the cause.
#include "runtime/data/reader.h"
#include "tests/support/rows.h"

#include <stdio.h>
#include <unistd.h>

SANDBOXED_SUITE(formats);

#define CLEAN "1.5 2 0; 3 -4.25 1; 5 0 0"

static const char *learn(DataRequest request) {
    Signature signature = signature_of("input 2\ndense 1\nscale none\n");
    Schema schema;
    return learnt_rows(request, &signature, &schema);
}

Test(formats, text_as_people_save_it) {
    const char *files[] = {
        "1.5,2,0\n3,-4.25,1\n5,0,0",
        "\357\273\2771.5,2,0\r\n3,-4.25,1\r\n5,0,0\r\n",
        "a,b,y\r1.5,2,0\r3,-4.25,1\r5,0,0\r",
        "\"a\", \"b, c\" ,\"y\"\n\"1.5\", 2 ,0\n3,\"-4.25\",1\n5,0,\"0\"\n",
        "\n \na,b,y\n\n1.5,2,0\n,,\n3,-4.25,1\n5,0,0\n\n",
        "a,b,y,\n1.5,2,0,\n3,-4.25,1,\n5,0,0,\n",
        "a,b,y\n1.5,2,0,\n3,-4.25,1,\n5,0,0,\n",
        "1,5;2;0\n3;-4,25;1\n5;0;0\n",
        "sep=;\na;b;y\n1.5;2;0\n3;-4.25;1\n5;0;0\n",
        "a,b,y\n\"1,5\",2,0\n3,\"-4,25\",1\n5,0,0\n",
        "the a\tthe b\ty\n1,5\t2\t0\n3\t-4,25\t1\n5\t0\t0\n",
        "# made by a script\n  1.5   2 0\n  3 \t-4.25\t1\n 5e0 0 0  \n",
        "\"the a\"  b y\n1.5 2 0\n3 -4.25 1\n5 0 0\n",
        "a|b|y\n1.5\xC2\xA0|2|0\n3|-4.25|1\n5|0|0\n",
        "0,1,2\n1.5,2,0\n3,-4.25,1\n5,0,0\n",
        "3 2 1\n1.5 2 \n0\n\n3 -4.25\n1\n5 0\n0\n",
        "3 2 1\n1.5 2 0\n3 -4.25 1\n5 0 0\n",
        "0 1:1.5 2:2\n+1 qid:7 2:-4.25 1:3 # a comment\n0 1:5\n",
        "0 0:1.5 1:2\n1 0:3 1:-4.25\n0 0:5\n",
    };
    for (int i = 0; i < COUNT_OF(files); i++) {
        DataRequest request = file_of(files[i]);
        cr_expect(eq(str, (char *)learn(request), CLEAN), "%s", files[i]);
        gzip_file("data");
        cr_expect(eq(str, (char *)learn(request), CLEAN), "%s", files[i]);
    }
}

Test(formats, an_empty_last_column_that_the_network_needs_has_a_name) {
    Signature signature = signature_of("input 3\ndense 3\ntarget input\n");
    Schema schema;
    DataRequest request = file_of("a,b,\n1,2,\n");
    assert_contains(learnt_rows(request, &signature, &schema), "data:2: column 3 is empty");
    request.fill = true;
    learnt_rows(request, &signature, &schema);
    assert_text(schema.file_columns[2], "column3");
}

Test(formats, three_whole_numbers_a_row_are_a_table) {
    assert_text(learn(file_of("4 2 1\n5 6 0\n7 8 1\n")), "4 2 1; 5 6 0; 7 8 1");
}

Test(formats, one_sure_decimal_point_settles_a_semicolon_file) {
    assert_text(learn(file_of("a;b;y\n1.125;2;3\n4;0.125;6\n")), "1.125 2 3; 4 0.125 6");
}

Test(formats, options_overrule_the_guess_at_a_header) {
    DataRequest request = file_of("2020,2021,2022\n4,5,6\n");
    assert_text(learn(request), "2020 2021 2022; 4 5 6");
    request.header = true;
    assert_text(learn(request), "4 5 6");
    request = file_of("0,1,2\n4.5,5.5,6\n");
    request.no_header = true;
    assert_text(learn(request), "0 1 2; 4.5 5.5 6");
}

Test(formats, faults_name_their_place_and_cause) {
    const char *cases[][2] = {
        {"", "data: it has no rows"},
        {"a,b,y\n", "data: it has no rows"},
        {"a,b,y\n1,2,3\n4,5\n6,7,8\n", "data:3: this row has 2 columns, but line 1 has 3"},
        {"a,b,y\n1,2,3\n4,5,6,7\n6,7,8\n", "data:3: this row has 4 columns"},
        {"a,b,y\n1,2,3\n4,5kg,6\n", "data:3: column 2 (`b`) holds `5kg`, which is not a number"},
        {"a,b,y\n1,2,3\n4,1e39,6\n", "data:3: column 2 (`b`) holds `1e39`, which is too large"},
        {"a,b,y\n1,2,3\n4,,6\n", "data:3: column 2 (`b`) is empty"},
        {"a,b,y\n1,2,3\n4,\"1,234\",6\n", "thousands"},
        {"a;b;y\n1,5;2;3\n4,5;1.234;6\n", "decimal comma"},
        {"a;b;y\n950;2;3\n1.200;5;6\n",
         "data:3: column 1 (`a`) holds `1.200`, whose point may mark"},
        {"a,b,y\n1,2,3\na,b,y\n4,5,6\n7,8,9\n1,2,3\n", "repeats the header"},
        {"[\n {\"a\": 1, \"b\": 2}]\n", "it holds JSON"},
        {"1,x,3\n4,5,6\n7,8,9\n", "data:1: this row may be a header or data"},
        {"Results\na,b,y\n1,2,3\n4,5,6\n", "data:1: `Results` looks like a title"},
        {"Results,,\n,,\na,b,y\n1,2,3\n4,5,6\n", "data:1: `Results` looks like a title"},
        {"a,b,y\n1,2,3\n4,\"5,6\n7,8,9\n", "data:3: a quote in this row is never closed"},
        {"a,b,y\n1,2,3\n4,\"5\"x,6\n", "data:3: a quote in this row is out of place"},
        {"a,b\xE9,y\n1,2,3\n", "data:1: this line is not UTF-8 text; name the file's encoding"},
        {"3 2 1\n1 2\n0\n", "promises 3 rows, but it holds only 1"},
        {"2 2 1\n1 2\n0\n1\n0\n", "data:4: this line has 1 values"},
        {"1 2 1\n1 2\nx\n", "data:3: column 3 holds `x`"},
        {"1 3 2\n1 2 3\n0 1\n", "it has 3 input values a row, but the network takes 2"},
        {"1 1 1\n1\n0\n", "it has 1 input values a row, but the network takes 2"},
        {"1 1:1\n0 3:1\n", "data:2: `3:1` names feature 3, but the features run from 1 to 2"},
        {"1 1:1 1:2\n", "data:1: feature 1 is given twice"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_contains(learn(file_of(cases[i][0])), cases[i][1]);
}

Test(formats, quoted_cells_keep_their_text) {
    DataRequest request = file_of("a,b\n\"x, \"\"y\"\"\",\"\"\n\"one\r\n\ntwo\",ʤ\n5'10\",3\n");
    const char *expected[][2] = {{"x, \"y\"", ""}, {"one\r\n\ntwo", "ʤ"}, {"5'10\"", "3"}};
    const size_t lines[] = {2, 3, 6};
    Error error;
    Reader *reader = reader_open(&(Expectation){.request = &request}, &error);
    for (int row = 0; row < COUNT_OF(expected); row++) {
        cr_assert(reader_next(reader, nullptr, &error) == READ_OK);
        assert_text(reader->cells[0], expected[row][0]);
        assert_text(reader->cells[1], expected[row][1]);
        cr_assert(eq(sz, reader->line, lines[row]));
    }
    cr_assert(reader_next(reader, nullptr, &error) == READ_END);
    reader_close(reader);
}

Test(formats, encodings_and_standard_input) {
    const char utf16[] = "\xFF\xFE"
                         "1\0,\0"
                         "2\0,\0"
                         "3\0\n\0";
    write_bytes("data", utf16, sizeof utf16 - 1);
    assert_contains(learn((DataRequest){.path = "data"}), "--encoding");
    cr_assert(freopen("data", "rb", stdin) != nullptr);
    assert_text(learn((DataRequest){.path = "-", .encoding = "UTF-16"}), "1 2 3");
}

Test(formats, one_matrix_in_every_element_type) {
    const struct {
        const char *type;
        const void *elements;
        size_t size;
    } arrays[] = {
        {"<f4", (float[]){1, 2, 3, 4, 5, 6}, 4},
        {"<f8", (double[]){1, 2, 3, 4, 5, 6}, 8},
        {"<f2", (uint16_t[]){0x3C00, 0x4000, 0x4200, 0x4400, 0x4500, 0x4600}, 2},
        {"|u1", "\1\2\3\4\5\6", 1},
        {"<i8", (int64_t[]){1, 2, 3, 4, 5, 6}, 8},
        {">i2", "\0\1\0\2\0\3\0\4\0\5\0\6", 2},
        {">f4", (uint32_t[]){0x803F, 0x40, 0x4040, 0x8040, 0xA040, 0xC040}, 4},
    };
    DataRequest request = {.path = "data"};
    for (int i = 0; i < COUNT_OF(arrays); i++) {
        write_npy("data", arrays[i].type, false, "(2, 3)", arrays[i].elements, 6 * arrays[i].size);
        assert_text(learn(request), "1 2 3; 4 5 6");
    }
    write_npy("data", "<i4", true, "(2, 3)", (int32_t[]){1, 4, -2, 5, 3, 6}, 24);
    assert_text(learn(request), "1 -2 3; 4 5 6");
    write_npy("data", "<f4", false, "(1, 3)", (float[]){1, NAN, 3}, 12);
    assert_contains(learn(request), "row 1, column 2 holds `nan`, which is a missing value");
}

Test(formats, images_and_their_labels) {
    Signature signature = signature_of("input 1x2x2\ndense 3 softmax\nscale none\n");
    Schema schema;
    DataRequest request = {.path = "images", .labels = "labels"};
    write_bytes("images", "\0\0\10\3\0\0\0\2\0\0\0\2\0\0\0\2\1\2\3\4\5\6\7\377", 24);
    write_bytes("labels", "\0\0\10\1\0\0\0\2\2\0", 10);
    assert_text(learnt_rows(request, &signature, &schema), "1 2 3 4 2; 5 6 7 255 0");
    write_npy("images", "|u1", true, "(2, 2, 2)", "\1\5\3\7\2\6\4\377", 8);
    assert_text(loaded_rows(request, &signature, &schema), "1 2 3 4 2; 5 6 7 255 0");
    write_text("labels", "1\n2\n0\n");
    assert_contains(loaded_rows(request, &signature, &schema), "2 rows, but labels has 3 labels");
    write_npy("images", "|u1", false, "(1, 3, 2)", "123456", 6);
    assert_contains(loaded_rows(request, &signature, &schema),
                    "are 3x2, but the network's input is 1x2x2");
}

Test(formats, files_that_are_cut_short_or_promise_too_much) {
    DataRequest request = {.path = "data"};
    write_npy("data", "<f4", false, "(2000000000, 3)", (float[]){1, 2, 3}, 12);
    assert_contains(learn(request), "promises 2000000000 rows, but it holds only 1");
    gzip_file("data");
    assert_contains(learn(request), "more than it can hold");
    write_npy("data", "|u1", false, "(1, 4294967296, 4294967296)", "", 0);
    assert_contains(learn(request), "more than the limit");
    write_npy("data", "|u1", false, "(1, 3)", "1234", 4);
    assert_contains(learn(request), "goes on after");
    file_of("1,2,3\n4,5,6\n");
    gzip_file("data");
    size_t length = 0;
    read_bytes("data", &length);
    cr_assert(eq(int, truncate("data", (off_t)length - 1), 0));
    assert_contains(learn(request), "its gzip stream is cut short");
}

Test(formats, a_line_past_the_limit) {
    char *text =
        memset(ARENA_NEW(&test_arena, char, LINE_BYTES_LIMIT + 2), '1', LINE_BYTES_LIMIT + 1);
    assert_contains(learn(file_of(text)), "data:1: this line is longer than the limit");
}
