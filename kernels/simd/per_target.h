/* Builds a function once per instruction set, and picks one when the program is loaded. */
#pragma once

/* The sanitizers' own start-up comes too late for the code that picks a clone, and a clone must
 * not pass vectors to a function that is not inlined. */
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__) &&                 \
    !defined(RG_COMPACT)
#define PER_TARGET __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define PER_TARGET
#endif
