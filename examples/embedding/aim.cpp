// Calls an export from C++: Newton's method, on the network's gradient, finds the speed at which a
// ball flies 60 m. Run it with `make cpp`.
#include "projectile.h"

#include <array>
#include <iostream>

int main() {
    enum { speed, angle, height };
    enum { distance, seconds };
    std::array<float, PROJECTILE_INPUTS> input{15, 45, 2};
    std::array<float, PROJECTILE_OUTPUTS> output;
    std::array<float, PROJECTILE_OUTPUTS * PROJECTILE_INPUTS> jacobian;

    for (int step = 0; step < 8; step++) {
        projectile_gradient(input.data(), output.data(), jacobian.data());
        input[speed] += (60 - output[distance]) / jacobian[distance * PROJECTILE_INPUTS + speed];
    }
    std::cout << "throw at " << input[speed] << " m/s\n";
}
