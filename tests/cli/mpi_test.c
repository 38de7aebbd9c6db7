// A standalone trainer under mpirun. It is one test, since building the trainer takes the time.
#include "runtime/model/model.h"
#include "tests/support/training.h"

#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

SANDBOXED_SUITE(mpi);

#define ON_RANKS(ranks, ...)                                                                       \
    "mpirun", "--oversubscribe", "-n", ranks, "./trainer", "train", __VA_ARGS__

static void assert_close(const char *a, const char *b) {
    Model first, second;
    cr_assert(model_load(&test_arena, a, &first, &(Error){}));
    cr_assert(model_load(&test_arena, b, &second, &(Error){}));
    for (int t = 0; t < first.tensor_count; t++)
        for (size_t i = 0; i < model_tensor_size(&first.tensors[t]); i++)
            cr_assert(fabsf(first.tensors[t].values[i] - second.tensors[t].values[i]) < 1e-4f,
                      "%s[%zu] of %s", first.tensors[t].name, i, b);
}

// The last batch has two rows, so that one of three ranks gets none.
static void check_ranks_agree_with_one_process(void) {
    RUN_OK("bakeprop", "train", "net.nn", "data.csv", "-o", "one", "--epochs=4", "--log=one.log");
    double loss = json_field(from_line(read_text("one.log"), 4), "loss");
    double valid_loss = json_field(from_line(read_text("one.log"), 4), "valid_loss");
    const char *const counts[] = {"2", "3"};
    for (int i = 0; i < COUNT_OF(counts); i++) {
        Outcome run =
            RUN_OK(ON_RANKS(counts[i], "data.csv", "-o", counts[i], "--epochs=4", "--log=-"));
        cr_assert(count_of_text(run.err, "saved") == 1 && count_of_text(run.out, "\n") == 4);
        cr_assert(fabs(json_field(from_line(run.out, 4), "loss") - loss) < 1e-4);
        cr_assert(fabs(json_field(from_line(run.out, 4), "valid_loss") - valid_loss) < 1e-4);
        assert_close("one", counts[i]);
    }
    cr_assert(
        eq(str,
           RUN_OK("mpirun", "--oversubscribe", "-n", "2", "./trainer", "predict", "one", "data.csv")
               .out,
           RUN_OK("./trainer", "predict", "one", "data.csv").out));
}

// Rank 1 alone gets the signal. The log is a pipe, so that the run cannot finish before that.
static Outcome signal_one_rank(const char *signal) {
    cr_assert(mkfifo(signal, 0600) == 0);
    const char *script = "[ $OMPI_COMM_WORLD_RANK = 0 ] || "
                         "(read line; kill -s $0 $$; cat > /dev/null) < $0 & "
                         "exec ./trainer train data.csv -o m --epochs=1500 --log=$0 --resume";
    return RUN("mpirun", "--oversubscribe", "-n", "2", "sh", "-c", script, signal);
}

static void check_one_ranks_end_stops_all_and_resumes(void) {
    assert_contains(signal_one_rank("TERM").err, "add --resume");
    cr_assert(signal_one_rank("KILL").status != 0 && !file_exists("m"));
    assert_contains(RUN_OK(ON_RANKS("2", "data.csv", "-o", "m", "--epochs=1500", "--resume")).err,
                    "resuming");
    RUN_OK(ON_RANKS("2", "data.csv", "-o", "whole", "--epochs=1500"));
    cr_assert(files_are_equal("m", "whole"));
}

static void check_ranks_must_read_the_same(void) {
    RUN_OK("sh", "-c", "cp data.csv 0.csv && head -n 60 data.csv >1.csv");
    const char *const scripts[] = {
        "exec ./trainer train $OMPI_COMM_WORLD_RANK.csv -o m",
        "exec ./trainer train data.csv --valid $OMPI_COMM_WORLD_RANK.csv -o m"};
    for (int i = 0; i < COUNT_OF(scripts); i++)
        assert_contains(RUN("mpirun", "--oversubscribe", "-n", "2", "sh", "-c", scripts[i]).err,
                        "1.csv: error: rank 1 read other data");
}

Test(mpi, ranks_train_as_one) {
    setenv("OMPI_ALLOW_RUN_AS_ROOT", "1", 1);
    setenv("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1", 1);
    setenv("OMPI_MCA_pml", "ob1", 1); // shared memory only, which also starts sooner
    setenv("OMPI_MCA_btl", "self,vader", 1);
    setenv("OMPI_MCA_mpi_yield_when_idle", "1", 1);
    setenv("OMPI_MCA_odls_base_sigkill_timeout", "0", 1);
    write_blobs(
        "input 1x2\na: conv 4(kernel = 2, padding = 1)\nbatch_norm tanh\nadd a\navg_pool 3\n"
        "dense 12\nlayer_norm tanh\ndropout 0.2\ndense 3 softmax\nclip 0.5\n"
        "optimizer sgd(rate = 0.05, momentum = 0.9)\nbatch 20\nvalidate 0.2\n",
        102);
    RUN_OK("bakeprop", "build", "net.nn", "--mpi", "-o", "trainer");
    check_ranks_agree_with_one_process();
    check_one_ranks_end_stops_all_and_resumes();
    check_ranks_must_read_the_same();

    Outcome failed = RUN(ON_RANKS("3", "absent.csv", "-o", "m"));
    cr_assert(failed.status == 1 && count_of_text(failed.err, "absent.csv") == 1, "%s", failed.err);
    assert_contains(RUN_OK("./trainer", "eval", "one", "data.csv").out, "accuracy");
    const char *foreign = SOURCE_DIR "/tests/golden/format1.safetensors";
    assert_refused(RUN("./trainer", "eval", foreign, "data.csv"), "for another network");
}
