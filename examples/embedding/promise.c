// Calls an export from C: the minutes to promise for a delivery. Run it with `make c`.
#include "deliveries.h"

#include <stdio.h>

int main(void) {
    const float by_bike[DELIVERIES_INPUTS] = {4.0f, DELIVERIES_VEHICLE_BIKE};
    const float by_van[DELIVERIES_INPUTS] = {4.0f, DELIVERIES_VEHICLE_VAN};
    float minutes[DELIVERIES_OUTPUTS];

    deliveries_predict(by_bike, minutes);
    printf("bike: %.2f minutes\n", minutes[0]);
    deliveries_predict(by_van, minutes);
    printf("van: %.2f minutes\n", minutes[0]);
    return 0;
}
