/* Competitive learning: the nearest unit alone moves, as the running mean of what it has won.
 * Units start at the first vectors, which on a sensor are all alike, so one that only doubles
 * another is moved to a vector that none serves. */
#include "fine.c"
#include "quantiser.c"

#define EVM_WORTH 2u /* a vector that no unit serves is taken to be the first of this many */

/* Frees a random unit, if merging it with its nearest costs less than a vector `found` away. */
static evm_row_t evm_spare_unit(evm_memory_t *m, evm_distance_t found)
{
    evm_row_t drop = evm_random_unit(m);
    evm_distance_t gap;
    evm_row_t keep = evm_nearest(m, m->count, m->cells[drop], drop, &gap);
    if (m->count[drop] > m->count[keep]) {
        const evm_row_t heavy = drop;
        drop = keep;
        keep = heavy;
    }
    const uint8_t light = m->count[drop];
    if (gap / EVM_WORTH >= found / light) {
        return EVM_NO_ROW;
    }
    const uint8_t total = (uint8_t)(light + m->count[keep]);
    evm_pull(m, keep, m->cells[drop], evm_fraction(light, total));
    m->count[keep] = total < EVM_MAX_COUNT ? total : (uint8_t)EVM_MAX_COUNT;
    return drop;
}

static void evm_observe(evm_memory_t *m, const uint8_t *x, evm_result_t *result)
{
    evm_predict(m, x, result);
    const evm_distance_t found = (evm_distance_t)result->distance;
    evm_row_t row = found == 0 ? EVM_NO_ROW : evm_free_row(m);
    if (result->label != EVM_NONE) {
        evm_track_reach(m, found);
    }
    if (row == EVM_NO_ROW && result->status != EVM_KNOWN && found != 0) {
        row = evm_spare_unit(m, found);
    }
    if (row == EVM_NO_ROW) {
        const evm_row_t winner = (evm_row_t)result->label;
        evm_count_up(m, winner);
        evm_move_unit(m, winner, x, evm_fraction(1, m->count[winner]), false);
    } else {
        evm_found_unit(m, row, x, 1);
    }
}

static bool evm_is_sound(const evm_memory_t *m)
{
    return evm_counts_are_sound(m) && evm_reach_is_sound(m);
}
