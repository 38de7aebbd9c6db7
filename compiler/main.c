#include "compiler/commands/commands.h"
#include "runtime/commands.h"

int main(int argc, char **argv) {
    constexpr int COMPILES = TAKES_OUTPUT | TAKES_ISA | TAKES_DUMP | TAKES_MPI;
    static const Command commands[] = {
        {"init", "DATA", nullptr, "print a ready description for a data file",
         TAKES_DATA | TAKES_GUESSES, command_init},
        {"check", "NET.nn", nullptr, "check a description, and print its shapes and costs",
         TAKES_ISA | TAKES_DUMP, command_check},
        {"train", "NET.nn DATA", "MODEL", "compile a network and train it", TRAIN_TAKES | TAKES_ISA,
         command_train},
        {"eval", "MODEL DATA", nullptr, "score a model on rows with targets",
         EVAL_TAKES | TAKES_ISA, command_eval},
        {"predict", "MODEL DATA", nullptr, "print predictions as CSV", PREDICT_TAKES | TAKES_ISA,
         command_predict},
        {"export", "MODEL", "DIR", "write a model as dependency-free C",
         TAKES_OUTPUT | TAKES_ISA | TAKES_EXPORT | TAKES_DATA, command_export},
        {"import", "NET.nn WEIGHTS", "MODEL", "make a model from given weights", TAKES_OUTPUT,
         command_import},
        {"show", "MODEL", nullptr, "print a model's weights as JSON", 0, command_show},
        {"build", "NET.nn", "TRAINER", "compile a standalone trainer", COMPILES, command_build},
        {"emit", "NET.nn", "DIR", "write a standalone trainer's sources and Makefile", COMPILES,
         command_emit},
    };
    return run_command_line(commands, COUNT_OF(commands), argc, argv);
}
