/* One step of a map. */
#include "neighbourhood.c"
#include "units.c"

/* The nearest unit of the map. */
static void evm_locate(const evm_memory_t *m, const uint8_t *x, evm_result_t *result)
{
    evm_distance_t found;
    const evm_row_t winner = evm_nearest(m, m->hits, x, EVM_NO_ROW, &found);
    evm_name_unit(m, winner, found, result);
}

/* Puts every unit at the first vector. A map that unfolds from a point starts with no twist. */
static void evm_seed_map(evm_memory_t *m, const uint8_t *x)
{
    for (evm_row_t row = 0; row < EVM_ROWS; row++) {
        m->hits[row] = 1;
        for (unsigned i = 0; i < EVM_INPUTS; i++) {
            m->cells[row][i] = x[i];
        }
    }
}

/* Hits start at 1, and are all halved when one is full. */
static void evm_count_hit(evm_memory_t *m, evm_row_t winner)
{
    if (m->hits[winner] == UINT8_MAX) {
        for (evm_row_t row = 0; row < EVM_ROWS; row++) {
            m->hits[row] = (uint8_t)((m->hits[row] + 1) / 2);
        }
    }
    m->hits[winner]++;
}

/* Counts a vector, and says whether the units are to move: the first only starts the map. */
static bool evm_take_note(evm_memory_t *m, const uint8_t *x, const evm_result_t *result)
{
    evm_count_step(m);
    if (result->label == EVM_NONE) {
        evm_seed_map(m, x);
        return false;
    }
    evm_track_reach(m, (evm_distance_t)result->distance);
    evm_count_hit(m, (evm_row_t)result->label);
    return true;
}

/* Locates a vector, then moves the map toward it. */
static void evm_organise(evm_memory_t *m, const uint8_t *x, evm_result_t *result)
{
    evm_locate(m, x, result);
    if (evm_take_note(m, x, result)) {
        evm_adapt(m, x, (evm_row_t)result->label);
    }
}

static bool evm_map_is_sound(const evm_memory_t *m)
{
    return evm_reach_is_sound(m) && evm_grid_is_sound(m) && evm_schedule_is_sound(m);
}
