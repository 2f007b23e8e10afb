/* The matrix loop: rows of byte cells to make and to move. */
#include "../arithmetic/fixed.c"
#include "scan.c"
#include "scan_avr.c"

/* Where a row begins. The rows after it follow without a gap. */
static EVM_INLINE const uint8_t *evm_cells(const evm_memory_t *m, evm_row_t row)
{
    return (const uint8_t *)m->cells + (size_t)row * EVM_INPUTS;
}

/* Makes x a row's point. */
static void evm_found_unit(evm_memory_t *m, evm_row_t row, const uint8_t *x, uint8_t count)
{
    for (unsigned i = 0; i < EVM_INPUTS; i++) {
        m->cells[row][i] = x[i];
    }
    m->count[row] = count;
}

/* Moves a row rate 256ths of the way to x, or as far away from it, stopping at 0 and 255. */
static EVM_SHARED void evm_move(evm_memory_t *m, evm_row_t row, const uint8_t *x, uint8_t rate,
                                bool away)
{
    uint8_t dither = evm_random_byte(m);
    uint8_t *cell = m->cells[row];
    for (const uint8_t *const end = x + EVM_INPUTS; x != end; x++, cell++) {
        const uint8_t value = *cell;
        const uint8_t step = evm_step(evm_gap(value, *x), rate, dither);
        if ((*x > value) != away) {
            const uint8_t sum = (uint8_t)(value + step);
            *cell = (uint8_t)(sum < value ? 255 : sum);
        } else {
            *cell = (uint8_t)(step > value ? 0 : value - step);
        }
        dither = (uint8_t)(dither + EVM_DITHER_STEP);
    }
}

static EVM_INLINE void evm_pull(evm_memory_t *m, evm_row_t row, const uint8_t *x, uint8_t rate)
{
    evm_move(m, row, x, rate, false);
}

static EVM_INLINE void evm_push(evm_memory_t *m, evm_row_t row, const uint8_t *x, uint8_t rate)
{
    evm_move(m, row, x, rate, true);
}
