// From a file's columns to a network's units: names, classes, gaps and scaling.
#include "tests/support/rows.h"

#include <math.h>
#include <stdio.h>

SANDBOXED_SUITE(dataset);

static Signature signature;
static Schema schema;

static const char *learn(const char *description, const char *data) {
    signature = signature_of(description);
    return learnt_rows(file_of(data), &signature, &schema);
}

static const char *load(const char *data) {
    return loaded_rows(file_of(data), &signature, &schema);
}

static const char *predict(const char *data) {
    return predicted_rows(file_of(data), &signature, &schema);
}

#define TWO_CLASSES "input 1\ndense 2 softmax\nscale none\n"
#define ONE_UNIT "input 1\ndense 1 sigmoid\nscale none\n"
#define PETS                                                                                       \
    "input {\nage: number(missing = mean)\ncoat: category(\"long\", \"short\")\n}\n"               \
    "target {\npet: category(\"dog\", \"cat\")\n}\ndense 2 softmax\nscale none\n"

Test(dataset, classes_go_by_value_and_keep_their_spelling) {
    assert_text(learn(TWO_CLASSES, "7,10\n8,9\n"), "7 1; 8 0");
    assert_text(learn(ONE_UNIT, "7,4\n8,2\n"), "7 1; 8 0");
    assert_text(learn(TWO_CLASSES, "5,+1\n6,-1\n7,1.0\n8,1\n"), "5 1; 6 0; 7 1; 8 1");
    assert_text(schema.classes[0], "-1");
    assert_text(schema.classes[1], "+1");
    assert_text(learn("input 1\ndense 4 softmax\nscale none\n", "7,3\n8,1\n"), "7 3; 8 1");
    assert_contains(learn(TWO_CLASSES, "1,a\n2,b\n3,c\n"), "3 classes (`a`, `b`, `c`)");
}

Test(dataset, later_files_use_the_models_classes) {
    assert_text(learn(TWO_CLASSES, "1,yes\n2,no\n3,NA\n"), "1 1; 2 0");
    assert_text(load("3,yes\n4,YES\n"), "3 1; 4 1");
    assert_contains(
        load("3,no\n4,yes.\n"),
        "data:2: column 2 holds `yes.`, which is not a known class; the nearest is `yes`");
}

Test(dataset, letter_case_and_accents_match_in_any_script) {
    const char *towns =
        "input {\n\"Größe\": number\n"
        "town: category(\"Zürich\", \"Москва\", \"Zurich\", \"É\", \"é\", unknown = zeros)\n}\n"
        "target {\ny: number\n}\ndense 1\nscale none\n";
    assert_text(learn(towns, "Größe,town,y\n1,Zürich,0\n2,Bern,0\n"),
                "1 1 0 0 0 0 0; 2 0 0 0 0 0 0");
    assert_text(predict("town,GRÖSSE\nZÜRICH,1\nZu\u0308rich,2\nМОСКВА,3\ne\u0301,4\n"),
                "1 1 0 0 0 0; 2 1 0 0 0 0; 3 0 1 0 0 0; 4 0 0 0 0 1");
    assert_text(learn(TWO_CLASSES, "1,cafe\u0301\n2,thé\n3,café\n"), "1 0; 2 1; 3 0");
}

Test(dataset, the_targets_decide_the_task) {
    assert_text(learn(ONE_UNIT, "1,0\n2,1\n3,0.5\n4,0.25\n"), "1 0; 2 1; 3 0.5; 4 0.25");
    cr_assert(schema.task == TASK_REGRESSION);
    assert_contains(learn(ONE_UNIT, "1,0.5\n2,7.5\n3,2\n"),
                    "runs from 0.5 to 7.5, but `sigmoid` gives only 0 to 1");
    assert_text(learn("input 1\ndense 2 sigmoid\nscale none\n", "5,1,1\n6,0,1\n"), "5 1 1; 6 0 1");
    cr_assert(schema.task == TASK_MULTILABEL);
    assert_text(learn(TWO_CLASSES, "x,up,down\n5,1,0\n6,0.3,0.7\n"), "5 1 0; 6 0.3 0.7");
    assert_text(schema.classes[1], "down");
    assert_contains(load("5,1,1\n"), "must sum to 1");
    assert_text(learn("input 2\ndense 2\ntarget input\nscale none\n", "1,2,a\n3,4,b\n"),
                "1 2; 3 4");
    assert_text(predict("5,6\n"), "5 6");
}

Test(dataset, columns_are_matched_by_name) {
    assert_text(learn(PETS, "pet,id,coat,age\ncat,a,long,2\ndog,b,short,?\ndog,c,long,4\n"),
                "2 1 0 1; 3 0 1 0; 4 1 0 0");
    assert_text(predict("AGE, note , Coat\n1,x,short\n,y,long\n5,z,Long\n"), "1 0 1; 3 1 0; 5 1 0");
    assert_text(predict("cat,d,short,9\n"), "9 0 1");
    assert_text(predict("d,short,9\n"), "9 0 1");
    assert_contains(predict("short,9\n"), "it has 2 columns, but the training file had 4, or 3");
    assert_contains(predict("cat,d,short,\n"), "unclear whether they hold the targets");
    assert_contains(predict("age,cost\n1,long\n"), "no column `coat`, which is an input");
    assert_contains(load("age,coat\n1,long\n"), "no column `pet`, which is a target");
    assert_contains(predict("age,coat\n1,shrot\n"), "the nearest is `short`");
    learn(TWO_CLASSES, "x,y\n1,0\n2,1\n");
    assert_text(load("y,other,x\n1,5,6\n"), "6 1");
}

Test(dataset, gaps_are_errors_unless_they_are_filled) {
    learn(PETS, "age,coat,pet\n2,long,cat\n4,short,dog\n");
    DataRequest request = file_of("age,coat\nnull,NA\n");
    assert_contains(predicted_rows(request, &signature, &schema),
                    "data:2: column 2 (`coat`) holds `NA`, which is a missing value");
    request.fill = true;
    assert_text(predicted_rows(request, &signature, &schema), "3 0 0");
    assert_text(learn("input {\nc: category(\"NA\", 2, unknown = zeros)\n}\ndense 1\nscale none\n",
                      "c,y\nNA,1\n2.0,2\nEU,3\n"),
                "1 0 1; 0 1 2; 0 0 3");
}

Test(dataset, a_quoted_gap_in_a_lone_column_is_a_row) {
    learn("input {\nx: number(missing = mean)\n}\ndense 1\nscale none\n", "x,y\n2,0\n4,1\n");
    assert_text(predict("x\n1\n\"\"\n\n5\n"), "1; 3; 5");
}

Test(dataset, a_total_is_not_data) {
    assert_contains(learn(PETS, "id,age,coat,pet\na,1,long,cat\nb,2,long,dog\nTotal,3,,\n"),
                    "data:4: the last row looks like a total");
    learn(PETS, "id,age,coat,pet\na,1,long,cat\nb,2,long,dog\n");
    assert_contains(predict("a,1,long\nb,2,long\nGrand Total:,3,long\n"), "a total");
    assert_contains(predict("a,1,long\nSum,1,long\nAverage,1,long\n"), "a total");
    assert_text(predict("sum,1,long\nmean,2,long\nsum,3,long\n"), "1 1 0; 2 1 0; 3 1 0");
}

Test(dataset, categories_may_have_points_among_decimal_commas) {
    assert_text(learn("input {\nv: category(1.5, \"2.0b\")\n}\ndense 1\nscale none\n",
                      "v;y\n1.5;0,5\n2.0b;2,5\n"),
                "1 0 0.5; 0 1 2.5");
}

Test(dataset, scaling_keeps_small_variation_and_ignores_noise) {
    assert_text(learn("input 2\ndense 1\n", "1700000001,0.1,300000\n1700000003,0.1,500000\n"),
                "-1 0 -1; 1 0 1");
    assert_text(predict("1700000002.5,0.2\n"), "0.5 0.1");
    learn("input 1\ndense 1\n", "0.3,1\n0.30000000000000004,2\n");
    assert_text(predict("1.3\n"), "1");
    assert_text(learn("input 1\ndense 1 relu\nscale range\n", "10,2\n30,6\n"), "0 1; 1 3");
    assert_text(learn("input 2x2\ndense 1\n", "1,3,10,10,1\n1,3,30,30,3\n"),
                "-1 1 -1 -1 -1; -1 1 1 1 1");
}

Test(dataset, flattened_byte_images_share_one_scale) {
    signature = signature_of("input 4\ndense 2 softmax\n");
    write_npy("images", "|u1", false, "(2, 2, 2)", "\0\2\2\0\0\2\0\2", 8);
    write_text("labels", "0\n1\n");
    assert_text(
        learnt_rows((DataRequest){.path = "images", .labels = "labels"}, &signature, &schema),
        "-1 1 1 -1 0; -1 1 -1 1 1");
    assert_text(predict("0,2,2,1\n"), "-1 1 1 0");
}

Test(dataset, libsvm_indices_from_zero_are_remembered) {
    assert_text(learn("input 2\ndense 1\nscale none\n", "1 0:5\n2 1:6\n"), "5 0 1; 0 6 2");
    assert_text(predict("1:7\n"), "0 7");
}

Test(dataset, imported_weights_take_ordinary_files) {
    signature = signature_of("input 2\ndense 3 softmax\n");
    schema = schema_from_signature(&test_arena, &signature);
    assert_text(load("a,b,y\n1,2,2\n"), "1 2 2");
    assert_text(load("1,2,0,0,1\n"), "1 2 0 0 1");
    assert_text(predict("1,2\n"), "1 2");
    assert_text(predict("a,b,y\n1,2,2\n"), "1 2");
    assert_contains(predict("1,2,3,4\n"), "it has 4 columns");
}

Test(dataset, a_large_array_is_mapped_and_staged) {
    constexpr int ROWS = 66000;
    constexpr int COLUMNS = 1025;
    constexpr int HEADER_BYTES = 128;
    write_npy("data", "<f4", false, "(66000, 1025)", (float[]){0}, sizeof(float));
    FILE *file = open_file("data", "r+b");
    fseek(file, HEADER_BYTES + (COLUMNS - 1) * sizeof(float), SEEK_SET);
    fwrite(&(float){NAN}, sizeof(float), 1, file); // the first row lacks its target
    fseek(file, HEADER_BYTES + (ROWS * COLUMNS - 2) * sizeof(float), SEEK_SET);
    fwrite((float[]){5, 7}, sizeof(float), 2, file);
    fclose(file);
    signature = signature_of("input 1024\ndense 1\nscale none\n");
    Error error;
    Dataset *dataset =
        dataset_learn(&test_arena, &(DataRequest){.path = "data"}, &signature, &schema, &error);
    cr_assert(dataset != nullptr && dataset_prepare(dataset, &schema, true, &error));
    cr_assert(eq(sz, dataset_skipped_rows(dataset), 1));
    cr_assert(dataset_block_rows(dataset) > 1 && dataset_batch(dataset).data == nullptr);
    float row[COLUMNS + 1];
    dataset_stage(dataset, &(uint32_t){ROWS - 2}, 1, row);
    cr_assert(row[COLUMNS - 2] == 5 && row[COLUMNS - 1] == 7 && row[COLUMNS] == 1);
    dataset_free(dataset);
}

Test(dataset, many_rows_cross_every_buffer) {
    constexpr int ROWS = 100000;
    FILE *file = open_file("data", "w");
    for (int i = 0; i < ROWS; i++)
        fprintf(file, i % 3 ? "%d,%d\r\n" : "\"%d\",%d\r\n", i, i % 2);
    fclose(file);
    signature = signature_of(TWO_CLASSES);
    Error error;
    Dataset *dataset =
        dataset_learn(&test_arena, &(DataRequest){.path = "data"}, &signature, &schema, &error);
    cr_assert(dataset != nullptr && dataset_prepare(dataset, &schema, true, &error));
    dataset_weigh(dataset, (float[]){2, 3});
    Batch batch = dataset_batch(dataset);
    int right = 0;
    for (int i = 0; i < ROWS; i++) {
        const float *row = batch.data + i * batch.stride;
        right += row[0] == (float)i && row[1] == (float)(i % 2) && row[2] == (float)(2 + i % 2);
    }
    cr_assert(eq(int, right, ROWS));
    dataset_free(dataset);
}
