/* Where the units of a map lie. They come in lines along the last axis. */
#include "loop.c"

#define EVM_LINES (EVM_ROWS / EVM_LINE)

/* The squared distance on the grid between two of its lines. */
static EVM_INLINE uint16_t evm_apart(const evm_memory_t *m, evm_row_t a, evm_row_t b)
{
    unsigned total = 0;
#if EVM_AXES > 2
    for (uint8_t axis = EVM_AXES - 2; axis != 0; axis--) {
        const uint8_t side = EVM_READ_8(m->sides[axis]);
        const unsigned gap = evm_gap((uint8_t)(a % side), (uint8_t)(b % side));
        total += gap * gap;
        a = (evm_row_t)(a / side);
        b = (evm_row_t)(b / side);
    }
#else
    (void)m;
#endif
    const unsigned last = evm_gap((uint8_t)a, (uint8_t)b);
    return (uint16_t)(total + last * last);
}

/* The next unit in one of the grid's directions, two for each axis, or EVM_NO_ROW at an edge. */
static EVM_SHARED evm_row_t evm_beside(const evm_memory_t *m, evm_row_t unit, uint8_t direction)
{
    const uint8_t axis = direction / 2u;
    evm_row_t stride = 1;
    for (uint8_t later = EVM_AXES - 1; later > axis; later--) {
        stride = (evm_row_t)(stride * m->sides[later]);
    }
    const uint8_t place = (uint8_t)((evm_row_t)(unit / stride) % m->sides[axis]);
    if (direction % 2 == 0) {
        return (evm_row_t)(place == 0 ? EVM_NO_ROW : unit - stride);
    }
    return (evm_row_t)(place + 1 == m->sides[axis] ? EVM_NO_ROW : unit + stride);
}

/* Whether the sides make up the rows. */
static bool evm_grid_is_sound(const evm_memory_t *m)
{
    uint32_t units = 1;
    for (uint8_t axis = 0; axis < EVM_AXES && units <= EVM_ROWS; axis++) {
        units *= m->sides[axis];
    }
    return units == EVM_ROWS && m->sides[EVM_AXES - 1] == EVM_LINE;
}
