// net.onnx on one thread of ONNX Runtime, with its tensors made once.
#include <onnxruntime_cxx_api.h>

static Ort::Session *session;

static void set_up() {
    Ort::SessionOptions options;
    options.SetIntraOpNumThreads(1).SetInterOpNumThreads(1);
    options.SetGraphOptimizationLevel(ORT_ENABLE_ALL);
    Ort::Env *environment = new Ort::Env(ORT_LOGGING_LEVEL_ERROR);
    environment->DisableTelemetryEvents();
    session = new Ort::Session(*environment, FOLDER "/net.onnx", options);
}

static Ort::Value tensor_over(float *values, int64_t width) {
    const int64_t shape[] = {ROWS, width};
    auto memory = Ort::MemoryInfo::CreateCpu(OrtArenaAllocator, OrtMemTypeDefault);
    return Ort::Value::CreateTensor(memory, values, ROWS * width, shape, 2);
}

static void predict(float *input, float *output) {
    static Ort::Value x = tensor_over(input, INPUTS), y = tensor_over(output, OUTPUTS);
    static const Ort::RunOptions options;
    static const char *const names[] = {"x", "y"};
    session->Run(options, names, &x, 1, names + 1, &y, 1);
}
