/* A mesh of simplices whose corners are rows. */
#include "rows.c"

#define EVM_NO_CORNER EVM_CORNERS

/* Which corner of a simplex a row is, or EVM_NO_CORNER. */
static EVM_INLINE uint8_t evm_corner_of(const evm_row_t *simplex, evm_row_t row)
{
    uint8_t corner = 0;
    while (corner < EVM_CORNERS && *simplex++ != row) {
        corner++;
    }
    return corner;
}

static EVM_SHARED void evm_copy_simplex(evm_row_t *to, const evm_row_t *from)
{
    for (uint8_t corner = 0; corner < EVM_CORNERS; corner++) {
        *to++ = *from++;
    }
}

/* Marks the other corners of the simplices that have a row, or else of those that lack it. */
static EVM_SHARED void evm_mark_corners(const evm_memory_t *m, evm_row_t row, bool touching,
                                        bool *marks)
{
    evm_clear(marks, EVM_ROWS * sizeof *marks);
    for (unsigned simplex = 0, end = m->simplices; simplex < end; simplex++) {
        if ((evm_corner_of(m->mesh[simplex], row) != EVM_NO_CORNER) == touching) {
            for (uint8_t corner = 0; corner < EVM_CORNERS; corner++) {
                marks[m->mesh[simplex][corner]] = true;
            }
        }
    }
    marks[row] = false;
}

/* Cuts every simplex on an edge in two, if there is room for all the halves. */
static bool evm_split_edge(evm_memory_t *m, evm_row_t a, evm_row_t b, evm_row_t middle)
{
    const unsigned before = m->simplices;
    unsigned after = before;
    for (unsigned simplex = 0; simplex < before; simplex++) {
        after += evm_corner_of(m->mesh[simplex], a) != EVM_NO_CORNER
              && evm_corner_of(m->mesh[simplex], b) != EVM_NO_CORNER;
    }
    if (after > EVM_ROOM) {
        return false;
    }
    for (unsigned simplex = 0; simplex < before; simplex++) {
        evm_row_t *const whole = m->mesh[simplex];
        const uint8_t at_a = evm_corner_of(whole, a), at_b = evm_corner_of(whole, b);
        if (at_a != EVM_NO_CORNER && at_b != EVM_NO_CORNER) {
            evm_row_t *const half = m->mesh[m->simplices++];
            evm_copy_simplex(half, whole);
            whole[at_a] = half[at_b] = middle;
        }
    }
    return true;
}

/* Drops a row's simplices, unless they are the last, and frees the rows that are then in none.
 * `stays` is room for a mark on each row. */
static void evm_cut_out(evm_memory_t *m, evm_row_t row, bool *stays)
{
    evm_mark_corners(m, row, false, stays);
    uint16_t kept = 0;
    for (unsigned simplex = 0; simplex < m->simplices; simplex++) {
        if (evm_corner_of(m->mesh[simplex], row) == EVM_NO_CORNER) {
            evm_copy_simplex(m->mesh[kept++], m->mesh[simplex]);
        }
    }
    if (kept != 0) {
        m->simplices = kept;
        for (evm_row_t other = 0; other < EVM_ROWS; other++) {
            if (!stays[other]) {
                m->count[other] = 0;
            }
        }
    }
}

/* Whether the rows in use are the corners of proper simplices, or of a first one to come. */
static bool evm_mesh_is_sound(const evm_memory_t *m)
{
    if (m->simplices > EVM_ROOM) {
        return false;
    }
    bool marks[EVM_ROWS];
    evm_clear(marks, sizeof marks);
    for (unsigned simplex = 0; simplex < m->simplices; simplex++) {
        for (uint8_t corner = 0; corner < EVM_CORNERS; corner++) {
            const evm_row_t row = m->mesh[simplex][corner];
            if (row >= EVM_ROWS || evm_corner_of(m->mesh[simplex], row) != corner) {
                return false;
            }
            marks[row] = true;
        }
    }
    for (evm_row_t row = m->simplices == 0 ? EVM_CORNERS - 1 : 0; row < EVM_ROWS; row++) {
        if (marks[row] != (m->count[row] != 0)) {
            return false;
        }
    }
    return true;
}
