/* How rows are numbered and counted, and how wide a distance is. */
#pragma once
#include "../platform.c"

#define EVM_NO_ROW EVM_ROWS
#define EVM_MAX_COUNT 127 /* a row's rate stops falling here, so it can always follow a change */

/* Up to 64 inputs, even twice the largest distance fits 23 bits, and an AVR saves a byte. */
#if EVM_INPUTS <= 64
#if defined(EVM_AVR_KERNELS)
typedef __uint24 evm_distance_t;
#else
typedef uint32_t evm_distance_t;
#endif
#else
typedef uint32_t evm_distance_t;
#endif

/* More than any row can be away. */
#define EVM_ANY_DISTANCE ((evm_distance_t)(UINT32_C(65025) * EVM_INPUTS + 1))

#if EVM_ROWS < 256
typedef uint8_t evm_row_t;
#else
typedef uint16_t evm_row_t;
#endif

/* The first row that is not in use, or EVM_NO_ROW. */
static EVM_SHARED evm_row_t evm_free_row(const evm_memory_t *m)
{
    const uint8_t *count = m->count;
    evm_row_t row = 0;
    while (row < EVM_ROWS && *count++ != 0) {
        row++;
    }
    return row;
}

static EVM_SHARED void evm_count_up(evm_memory_t *m, evm_row_t row)
{
    if (m->count[row] < EVM_MAX_COUNT) {
        m->count[row]++;
    }
}

static bool evm_counts_are_sound(const evm_memory_t *m)
{
    for (evm_row_t row = 0; row < EVM_ROWS; row++) {
        if (m->count[row] > EVM_MAX_COUNT) {
            return false;
        }
    }
    return true;
}
