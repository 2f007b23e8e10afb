/* Grow and Represent. A vector beyond the threshold becomes a unit, and any other moves its
 * nearest. Units sleep in turn, which spreads the cost of pruning over the steps. */
#include "growing.c"
#include "quantiser.c"

#define EVM_NEWBORN 2  /* a new unit's count, which lasts it through its first sleep */
#define EVM_EAGER 128  /* levels that the threshold lies inside the reach when every row is free */
#define EVM_CROWDED 24 /* levels inside the threshold, which is about a third of its radius */

/* Finds the first row with the least count, and returns how far free rows lower the threshold. */
static int evm_census(const evm_memory_t *m, evm_row_t *weakest)
{
    evm_row_t unused = 0;
    uint8_t least = UINT8_MAX;
    *weakest = 0;
    for (evm_row_t row = 0; row < EVM_ROWS; row++) {
        const uint8_t count = m->count[row];
        if (count == 0) {
            unused++;
        }
        if (count < least) {
            least = count;
            *weakest = row;
        }
    }
    return unused == 0 ? 0 : (int)((uint32_t)EVM_EAGER * unused / EVM_ROWS);
}

/* Halves a unit's wins. It is pruned if none are left, or if a busier unit crowds it. */
static void evm_sleep(evm_memory_t *m, evm_row_t row, int lowered)
{
    evm_distance_t gap;
    const evm_row_t other = evm_nearest(m, m->count, m->cells[row], row, &gap);
    const bool busier = other != EVM_NO_ROW && m->count[other] >= m->count[row];
    const bool crowded = busier && evm_beyond(m, gap) + lowered <= -EVM_CROWDED;
    m->count[row] = (uint8_t)(crowded ? 0 : m->count[row] >> 1);
}

static void evm_observe(evm_memory_t *m, const uint8_t *x, evm_result_t *result)
{
    evm_predict(m, x, result);
    const bool empty = result->label == EVM_NONE;
    const evm_row_t winner = (evm_row_t)result->label;
    const evm_distance_t found = (evm_distance_t)result->distance;
    evm_row_t weakest;
    const int lowered = evm_census(m, &weakest);
    if (empty || (found > EVM_INPUTS && evm_beyond(m, found) + lowered > 0)) {
        evm_found_unit(m, weakest, x, EVM_NEWBORN);
    } else {
        evm_count_up(m, winner);
        evm_pull(m, winner, x, evm_fraction(1, m->count[winner]));
    }
    if (!empty) {
        evm_track_reach(m, found);
    }
    if (++m->awake == EVM_WAKING) {
        m->awake = 0;
        if (++m->sleeper == EVM_ROWS) {
            m->sleeper = 0;
        }
        if (m->count[m->sleeper] != 0) {
            evm_sleep(m, (evm_row_t)m->sleeper, lowered);
        }
    }
}

static bool evm_is_sound(const evm_memory_t *m)
{
    const bool in_turn = m->awake < EVM_WAKING && m->sleeper < EVM_ROWS;
    return evm_counts_are_sound(m) && evm_reach_is_sound(m) && in_turn;
}
