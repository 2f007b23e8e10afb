/* Growing cell structures. The units are the corners of a mesh. The winner moves toward each
 * vector and drags its neighbours. Now and then a unit that hardly wins is cut out, and the
 * busiest unit's longest edge is split. `marks` is room for a mark on each row. */
#include "growing.c"
#include "mesh.c"
#include "quantiser.c"

#define EVM_SELDOM 8  /* a unit is removed when it wins this many times less than the mean */
#define EVM_SHARE 3 /* a new unit takes one in this many of the wins of each end of its edge */

/* Makes x a corner of the first simplex. */
static void evm_seed(evm_memory_t *m, const uint8_t *x)
{
    const evm_row_t row = evm_free_row(m);
    evm_found_unit(m, row, x, 1);
    if (row == EVM_CORNERS - 1) {
        for (evm_row_t corner = 0; corner < EVM_CORNERS; corner++) {
            m->mesh[0][corner] = corner;
        }
        m->simplices = 1;
    }
}

static void evm_adapt(evm_memory_t *m, evm_row_t winner, const uint8_t *x, bool *marks)
{
    evm_pull(m, winner, x, EVM_RATE);
    const uint8_t drag = (uint8_t)(((unsigned)EVM_DRAG + evm_random_byte(m)) >> 8);
    if (drag != 0) {
        evm_mark_corners(m, winner, true, marks);
        for (evm_row_t row = 0; row < EVM_ROWS; row++) {
            if (marks[row]) {
                evm_pull(m, row, x, drag);
            }
        }
    }
    if (m->count[winner] == EVM_MAX_COUNT) {
        for (evm_row_t row = 0; row < EVM_ROWS; row++) {
            m->count[row] = (uint8_t)(m->count[row] - (m->count[row] >> 1));
        }
    }
    m->count[winner]++;
}

static void evm_remove(evm_memory_t *m, bool *marks)
{
    evm_row_t idlest = 0, used = 0;
    uint8_t least = UINT8_MAX;
    uint32_t wins = 0;
    for (evm_row_t row = 0; row < EVM_ROWS; row++) {
        const uint8_t count = m->count[row];
        if (count != 0) {
            used++;
            wins += count;
            if (count < least) {
                least = count;
                idlest = row;
            }
        }
    }
    if ((uint32_t)EVM_SELDOM * least * used <= wins) {
        evm_cut_out(m, idlest, marks);
    }
}

static void evm_insert(evm_memory_t *m, bool *marks)
{
    const evm_row_t fresh = evm_free_row(m);
    if (fresh == EVM_NO_ROW) {
        return;
    }
    evm_row_t busiest = 0, farthest = 0;
    for (evm_row_t row = 0; row < EVM_ROWS; row++) {
        if (m->count[row] > m->count[busiest]) {
            busiest = row;
        }
    }
    evm_mark_corners(m, busiest, true, marks);
    evm_distance_t longest = 0;
    for (evm_row_t row = 0; row < EVM_ROWS; row++) {
        const evm_distance_t length = marks[row] ? evm_distance(m->cells[row], m->cells[busiest]) : 0;
        if (length > longest) {
            longest = length;
            farthest = row;
        }
    }
    if (longest != 0 && evm_split_edge(m, busiest, farthest, fresh)) {
        const uint8_t most = m->count[busiest] / EVM_SHARE, more = m->count[farthest] / EVM_SHARE;
        m->count[busiest] = (uint8_t)(m->count[busiest] - most);
        m->count[farthest] = (uint8_t)(m->count[farthest] - more);
        evm_found_unit(m, fresh, m->cells[busiest], (uint8_t)(most == 0 ? 1 : most + more));
        evm_pull(m, fresh, m->cells[farthest], 128);
    }
}

static void evm_observe(evm_memory_t *m, const uint8_t *x, evm_result_t *result)
{
    evm_predict(m, x, result);
    if (result->label != EVM_NONE) {
        evm_track_reach(m, (evm_distance_t)result->distance);
    }
    if (m->simplices == 0) {
        evm_seed(m, x);
        return;
    }
    bool marks[EVM_ROWS];
    evm_adapt(m, (evm_row_t)result->label, x, marks);
    if (++m->clock == EVM_INTERVAL) {
        m->clock = 0;
        evm_remove(m, marks);
        evm_insert(m, marks);
    }
}

static bool evm_is_sound(const evm_memory_t *m)
{
    const bool timed = m->clock < EVM_INTERVAL;
    return evm_counts_are_sound(m) && evm_reach_is_sound(m) && evm_mesh_is_sound(m) && timed;
}
