#include "compiler/embedded.h"
#include "compiler/front/spell.h"
#include "tests/support/description.h"

#include <math.h>

SANDBOXED_SUITE(language);

#define assert_text(actual, expected) cr_assert(eq(str, (char *)(actual), (char *)(expected)))
#define FORMAT(...) arena_format(&test_arena, __VA_ARGS__)

static Network *ending_in(const char *rest) {
    return network_of(FORMAT("input 2\ndense 2 %s", rest));
}

static double value_at(const char *formula, double x) {
    Network *network = ending_in(FORMAT("f\ndefine activation f(x) = %s", formula));
    return expr_evaluate(network->pool, network->layers[0].activation.formula, &x);
}

Test(language, defaults) {
    Blueprint blueprint = ending_in("")->blueprint;
    Optimizer adam = blueprint.settings.optimizer;
    cr_assert(adam.kind == OPTIMIZER_ADAM && adam.rate == 0.001 && adam.beta1 == 0.9 &&
              adam.beta2 == 0.999 && adam.epsilon == 1e-8 && adam.decay == 0);
    cr_assert(blueprint.settings.batch == 32 && blueprint.settings.seed == 1);
    cr_assert(blueprint.signature.input_scale == SCALE_STANDARD &&
              !blueprint.signature.scale_is_written);
    assert_text(ending_in("")->loss.name, "mse");
    cr_assert(ending_in("softmax")->loss.kind == LOSS_CROSS_ENTROPY);
    cr_assert(ending_in("sigmoid")->loss.kind == LOSS_BINARY_CROSS_ENTROPY);

    Network *perceptron = ending_in("step");
    Settings settings = perceptron->blueprint.settings;
    cr_assert(perceptron->loss.kind == LOSS_PERCEPTRON && !perceptron->untrainable);
    cr_assert(settings.perceptron && settings.batch == 1 && settings.optimizer.rate == 1 &&
              settings.optimizer.kind == OPTIMIZER_SGD);
    cr_assert(perceptron->blueprint.signature.input_scale == SCALE_NONE);
}

Test(language, every_setting) {
    Settings s = ending_in("softmax\noptimizer sgd(1/4, momentum = 0.9,\n nesterov = true)\n"
                           "schedule step(5, factor = 0.5, warmup = 2)\nbatch all\nepochs 1e3\n"
                           "l2 0.01\nclip 2\nvalidate .25\npatience 3\nbalance classes\n"
                           "precision bf16\nseed 18446744073709551615")
                     ->blueprint.settings;
    cr_assert(s.optimizer.rate == 0.25 && s.optimizer.momentum == 0.9 && s.optimizer.nesterov);
    cr_assert(s.schedule.kind == SCHEDULE_STEP && s.schedule.every == 5 &&
              s.schedule.factor == 0.5 && s.schedule.warmup == 2);
    cr_assert(s.batch == BATCH_ALL && s.epochs == 1000 && s.l2 == 0.01 && s.clip == 2);
    cr_assert(s.validate == 0.25 && s.patience == 3 && s.balance && s.bf16 && s.seed == UINT64_MAX);
}

Test(language, what_follows_from_the_last_activation) {
    static const struct {
        const char *text;
        double low, high;
        Initialiser initialiser;
        TargetScale scale;
    } cases[] = {
        {"", -INFINITY, INFINITY, INIT_XAVIER, TARGETS_STANDARDISED},
        {"\nscale none", -INFINITY, INFINITY, INIT_XAVIER, TARGETS_AS_GIVEN},
        {"\ntarget input", -INFINITY, INFINITY, INIT_XAVIER, TARGETS_LIKE_INPUTS},
        {"relu\nloss mae", 0, INFINITY, INIT_HE, TARGETS_DIVIDED},
        {"softplus", 0, INFINITY, INIT_HE, TARGETS_DIVIDED},
        {"leaky_relu(0.3)", -INFINITY, INFINITY, INIT_HE, TARGETS_AS_GIVEN},
        {"elu(2)", -2, INFINITY, INIT_HE, TARGETS_AS_GIVEN},
        {"gelu", -0.17, INFINITY, INIT_HE, TARGETS_AS_GIVEN},
        {"sigmoid", 0, 1, INIT_XAVIER, TARGETS_AS_GIVEN},
        {"softmax\nloss mse", 0, 1, INIT_XAVIER, TARGETS_AS_GIVEN},
        {"tanh", -1, 1, INIT_XAVIER, TARGETS_AS_GIVEN},
        {"f\ndefine activation f(x) = 100 * sin(x)", -100, 100, INIT_XAVIER, TARGETS_AS_GIVEN},
        {"f\ndefine activation f(x) = x / (1 + abs(x))", -1, 1, INIT_XAVIER, TARGETS_AS_GIVEN},
        {"f\ndefine activation f(x) = log1p(abs(x))", 0, INFINITY, INIT_XAVIER, TARGETS_AS_GIVEN},
        {"relu\ndefine activation relu(x) = min(relu(x), 6)", 0, 6, INIT_HE, TARGETS_AS_GIVEN},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        Blueprint blueprint = ending_in(cases[i].text)->blueprint;
        Signature found = blueprint.signature;
        cr_expect(blueprint.parameters[0].initialiser == cases[i].initialiser &&
                      found.output_low == cases[i].low && found.output_high == cases[i].high &&
                      found.target_scale == cases[i].scale,
                  "%s: %g to %g", cases[i].text, found.output_low, found.output_high);
    }
    cr_assert(ending_in("sigmoid\ntarget input")->blueprint.signature.input_scale == SCALE_RANGE);
}

static char *parameter_shapes(const Network *network) {
    char *text = "";
    for (int i = 0; i < network->blueprint.parameter_count; i++) {
        Parameter parameter = network->blueprint.parameters[i];
        text = FORMAT("%s%s%s.%s", text, i ? ", " : "", parameter.layer, parameter.role);
        for (int k = 0; k < parameter.rank; k++)
            text = FORMAT("%s %d", text, parameter.shape[k]);
    }
    return text;
}

Test(language, shapes_are_pytorchs) {
    assert_text(parameter_shapes(network_of("input 3x11x14\nconv 4(3, stride = 2, padding = 1)\n"
                                            "max_pool 2\nlayer_norm\ndense 5(bias = false)")),
                "layer1.weight 4 3 3 3, layer1.bias 4, layer2.weight 4 3 3, layer2.bias 4 3 3, "
                "layer3.weight 5 36");
    assert_text(parameter_shapes(network_of("input 2x20\nconv 6(5, bias = false)\nbatch_norm\n"
                                            "avg_pool 3\nlayer1: layer_norm")),
                "layer2.weight 6 2 5, layer3.weight 6, layer3.bias 6, layer3.running_mean 6, "
                "layer3.running_var 6, layer1.weight 6 5, layer1.bias 6 5");
}

// Model files hold this text, so it may never change.
Test(language, architecture) {
    Network *network =
        network_of("define activation soft(z) = z / (1.0 + abs(-z))\n"
                   "define activation twice(x, k=2) = k*soft(x)^-1e0\n"
                   "input 1x8x8\ndefine: conv 2(frozen = true, init = lecun) elu\n"
                   "dropout 0.1\nadd define twice(3)\nmax_pool 2\nbatch_norm linear\n"
                   "dense 3(bias = false) softmax");
    assert_text(network->blueprint.architecture,
                "input 1x8x8\n"
                "define: conv 2(kernel = 3, stride = 1, padding = 0) elu(alpha = 1)\n"
                "dropout\n"
                "add define twice(k = 3) where twice(x, k = 2) = k * (soft(x) ^ (-1)); "
                "soft(z) = z / (1 + abs(-z))\n"
                "max_pool 2\n"
                "layer1: batch_norm\n"
                "layer2: dense 3(bias = false) softmax\n");
}

Test(language, expressions) {
    cr_assert(value_at("-x^2", 3) == -9);
    cr_assert(value_at("-2^2 + x", 0) == -4);
    cr_assert(value_at("(-2)^2 + x", 0) == 4);
    cr_assert(value_at("2^3^2 - x - 2", 10) == 500);
    cr_assert(value_at("+x / 2 * 4", 3) == 6);
    cr_assert(value_at("(x<1) + 2*(x<=1) + 4*(x>1) + 8*(x>=1) + 16*(x==1) + 32*(x!=1)", 1) == 26);
    cr_assert(value_at("(x<1) + 2*(x<=1) + 4*(x>1) + 8*(x>=1) + 16*(x==1) + 32*(x!=1)", 2) == 44);
    cr_assert(value_at("if(x - 1, 5, leaky_relu(-x, slope = 0.5))", 1) == -0.5);
    cr_assert(value_at("silu(x)\ndefine activation sigmoid(x) = 0", 100) == 100);
}

Test(language, networks_that_run_but_cannot_learn) {
    assert_contains(ending_in("step\ndense 1 step")->untrainable, "`step`");
    assert_contains(ending_in("(frozen = true)")->untrainable, "frozen");
    cr_assert(ending_in("(frozen = true) step\ndense 1")->untrainable == nullptr);
}

Test(language, columns) {
    Signature signature =
        network_of("input\n{\n define: number(missing = mean), größe: number\n"
                   " \"a\\tb\\u00e9\": category(-1, +2.0, no, unknown = zeros)\n}\n"
                   "target { dense: category(\"n\", \"y\") }\ndense 1 sigmoid")
            ->blueprint.signature;
    const Column *columns = signature.input_columns;
    cr_assert(signature.input.channels == 5 && signature.input_column_count == 3);
    cr_assert(columns[0].fill_missing && !columns[1].fill_missing && !columns[1].categories);
    cr_assert(columns[2].accept_unknown && !columns[2].fill_missing);
    assert_text(columns[2].name, "a\tbé");
    assert_text(columns[2].categories[0], "-1");
    assert_text(columns[2].categories[1], "+2.0");
    assert_text(signature.target_columns[0].name, "dense");
}

Test(language, any_text_can_be_spelt) {
    const char *texts[] = {"plain",       "",   "a b", "\"\\", "*/%s#", "1\n2\r\0013",
                           "é体\xC2\x85", "'?", "7"};
    for (int i = 0; i < COUNT_OF(texts); i++) {
        const Column *column = network_of(FORMAT("input { %s: category(%s) }\ndense 1",
                                                 spell_name(&test_arena, texts[i]),
                                                 spell_string(&test_arena, texts[i])))
                                   ->blueprint.signature.input_columns;
        assert_text(column->name, texts[i]);
        assert_text(column->categories[0], texts[i]);
    }
}

Test(language, names_from_paths) {
    const char *cases[][2] = {{"a.b/2-layer.nn", "net_2_layer"},
                              {"int.nn", "net_int"},
                              {"class.nn", "net_class"},
                              {"xor.nn", "xor"},
                              {"Makefile.nn", "net_Makefile"},
                              {"_my  net (1).nn", "my_net_1"},
                              {"-", "net"},
                              {"网.nn", "net"}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        Reading reading = read_description((Description){cases[i][0], .text = "input 1\ndense 1"});
        assert_text(reading.network->blueprint.name, cases[i][1]);
    }
}

Test(language, files_as_people_save_them) {
    const char *clean = "input 1x2 # a\ndense 1\n";
    assert_text(network_of("\xEF\xBB\xBFinput 1x2 # a\r\ndense 1\r\n")->blueprint.description,
                clean);
    assert_text(network_of("input 1x2 # a\rdense 1\r")->blueprint.description, clean);
    assert_text(network_of("\n\tinput\u00A01×2  \n\n dense\t1")->blueprint.architecture,
                network_of(clean)->blueprint.architecture);
}

Test(language, tree_dump) {
    FILE *dump = open_file("tree", "w");
    read_description((Description){.text = "input { a: number }\nh: dense 1(bias = false) f\n"
                                           "define activation f(x) = -x + 1",
                                   .tree_dump = dump});
    fclose(dump);
    assert_golden("tree.txt", read_text("tree"));
}

Test(language, the_manual_lists_every_built_in) {
    const char *manual = read_text(SOURCE_DIR "/docs/language.md");
    int count = 0;
    for (const char *at = embedded_text("grammar/prelude.nn"); (at = strstr(at + 1, "\ndefine "));
         count++) {
        char name[NAME_BYTES_LIMIT + 1];
        cr_assert(sscanf(at, " define %*s %100[^(]", name) == 1);
        cr_expect(strstr(manual, FORMAT("\n| `%s`", name)) ||
                      strstr(manual, FORMAT("\n| `%s(", name)),
                  "docs/language.md has no row for %s", name);
    }
    cr_assert(count > 0);
}

Test(language, the_manuals_descriptions_are_sound) {
    const char *fence = "\n\n```\n", *at = read_text(SOURCE_DIR "/docs/language.md");
    int count = 0;
    for (; (at = strstr(at, fence)); count++) {
        at += strlen(fence);
        network_of(arena_text(&test_arena, at, strcspn(at, "`")));
    }
    cr_assert(count > 0);
}
