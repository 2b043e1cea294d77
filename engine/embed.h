#pragma once

/* Compiles a file in, as the bytes from `name` up to `name_end`. */
#define RG_EMBED(name, path)                                                                       \
    __asm__(".pushsection .rodata\n.balign 16\n" #name ":\n.incbin \"" path "\"\n" #name           \
            "_end:\n.popsection");                                                                 \
    extern const char name[] __attribute__((visibility("hidden"))), /* NOLINT(bugprone-macro-*) */ \
        name##_end[] __attribute__((visibility("hidden")))
