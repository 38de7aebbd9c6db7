/* A small part's worth of the board's memory. The vector table is the stack's top and `reset`. */
MEMORY {
    flash (rx) : ORIGIN = 0x00000000, LENGTH = 64K
    ram (rw) : ORIGIN = 0x20000000, LENGTH = 4K
}
ENTRY(reset)
SECTIONS {
    .text : {
        LONG(ORIGIN(ram) + LENGTH(ram))
        LONG(reset | 1)
        *(.text* .rodata*)
    } > flash
    .data : { *(.data* .bss*) } > ram
    ASSERT(SIZEOF(.data) == 0, "`reset` sets up no writable data")
}
