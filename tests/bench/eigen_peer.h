// A dense layer on Eigen's fixed-size matrices, as RTNeural builds one.
#define EIGEN_STACK_ALLOCATION_LIMIT 0
#include <Eigen/Core>

enum Activation { linear, relu, tanh_, sigmoid };

template <int In, int Out, Activation F> struct Dense {
    Eigen::Matrix<float, Out, In> weights;
    Eigen::Matrix<float, Out, 1> biases, y;

    void read(FILE *file) {
        read_floats(file, weights.data(), In * Out);
        read_floats(file, biases.data(), Out);
    }

    const float *operator()(const float *x) {
        y.noalias() = weights * Eigen::Map<const Eigen::Matrix<float, In, 1>>(x);
        if constexpr (F == relu)
            y = (y + biases).cwiseMax(0.0f);
        else if constexpr (F == tanh_)
            y = (y + biases).array().tanh();
        else if constexpr (F == sigmoid)
            y = 1.0f / (1.0f + (-(y + biases)).array().exp());
        else
            y += biases;
        return y.data();
    }
};
