// These detect change; `make golden` accepts it.
#include "tests/support/sandbox.h"

SANDBOXED_SUITE(golden);

static const char network[] = "input 3\ndense 8 tanh\ndense 2 softmax\noptimizer sgd(rate = 0.5)\n"
                              "batch 8\nepochs 3\n";

Test(golden, stages) {
    write_text("small.nn", network);
    assert_golden("check.txt", RUN_OK("bakeprop", "check", "small.nn", "--isa", "avx2").out);
    assert_golden("steps.txt", RUN_OK("bakeprop", "check", "small.nn", "--dump", "steps").out);
    assert_golden("plan.txt",
                  RUN_OK("bakeprop", "check", "small.nn", "--isa", "avx2", "--dump", "plan").out);
    RUN_OK("bakeprop", "emit", "small.nn", "--isa", "avx2", "-o", "out");
    assert_golden("small.c.txt", read_text("out/small.c"));
}

Test(golden, a_teams_plan_shows_how_memory_is_divided) {
    write_text("net.nn", "input 300\ndense 333 relu\ndense 270 relu\ndense 5 softmax\nbatch 128\n");
    const char *plan = RUN_OK("bakeprop", "check", "net.nn", "--isa", "avx2", "--dump", "plan").out;
    assert_contains(plan, " in panels of ");
    assert_contains(plan, "    claims ");
}

// Plain C rounds alike on every machine.
Test(golden, training) {
    write_text("small.nn", network);
    write_text("rows.csv", "0,1,2,a\n1,0,3,b\n2,2,1,a\n3,0,0,b\n1,1,1,a\n");
    RUN_OK("bakeprop", "train", "small.nn", "rows.csv", "-o", "model", "--isa", "scalar");
    assert_golden("trained.json", RUN_OK("bakeprop", "show", "model").out);
}

Test(golden, code_grows_with_layers_and_not_with_weights) {
    write_text("small.nn", "input 100\ndense 100 relu\ndense 10 softmax\n");
    write_text("large.nn", "input 5000\ndense 5000 relu\ndense 500 softmax\n");
    RUN_OK("bakeprop", "emit", "small.nn", "-o", "out");
    RUN_OK("bakeprop", "emit", "large.nn", "-o", "out");
    cr_assert(lt(sz, strlen(read_text("out/large.c")), 2 * strlen(read_text("out/small.c"))));
}
