// Calls an export on a bare Cortex-M4, Arm's MPS2 board as QEMU emulates it, and writes each
// point's class to the serial port. Run it with `make cortex-m4`.
#include "spirals.h"

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define COPROCESSOR_ACCESS REGISTER(0xe000ed88)
#define RESET_CONTROL REGISTER(0xe000ed0c)
#define UART_DATA REGISTER(0x40004000)
#define UART_STATE REGISTER(0x40004004)
#define UART_CONTROL REGISTER(0x40004008)
#define UART_DIVIDER REGISTER(0x40004010)

static void print(const char *text) {
    for (; *text; text++) {
        while (UART_STATE & 1) {
        }
        UART_DATA = (uint8_t)*text;
    }
}

// Not inlined, so that no floating-point instruction comes before the unit is on.
__attribute__((noinline)) static void classify_points(void) {
    for (int i = -8; i <= 8; i++) {
        const float point[SPIRALS_INPUTS] = {(float)i / 8, 0.125f};
        int class = spirals_classify(point);
        print(class < 0 ? "no answer" : spirals_labels[class]);
        print("\n");
    }
}

// An export has no writable data, so there is no memory to set up.
void reset(void) {
    COPROCESSOR_ACCESS |= 0xf << 20;
    __asm__ volatile("dsb\n isb");
    UART_DIVIDER = 16;
    UART_CONTROL = 1;
    classify_points();
    RESET_CONTROL = 0x05fa0004; // which ends QEMU, under -no-reboot
    for (;;) {
    }
}
