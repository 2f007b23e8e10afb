/* A map whose units compete locally and have to earn their place. A unit's hits are its fitness,
 * and at 0 it is switched off. */
#include "organise.c"

#define EVM_REWARD 8 /* the fitness that a win earns, and that a unit restarts with */
#define EVM_GRACE (EVM_ORDERING / 2) /* the stage from which idle units lose their fitness */

static void evm_predict(const evm_memory_t *m, const uint8_t *x, evm_result_t *result)
{
    evm_locate(m, x, result);
}

/* Whether a unit is within a limit, and nearer than each of its neighbours that is on. */
static bool evm_wins_locally(const evm_memory_t *m, const uint8_t *x, evm_row_t unit,
                             evm_distance_t limit)
{
    const evm_distance_t found = evm_distance(m->cells[unit], x);
    if (found > limit) {
        return false;
    }
    for (uint8_t direction = 0; direction < 2 * EVM_AXES; direction++) {
        const evm_row_t other = evm_beside(m, unit, direction);
        if (other != EVM_NO_ROW && m->hits[other] != 0
            && evm_distance(m->cells[other], x) <= found) {
            return false;
        }
    }
    return true;
}

/* Rewards a winner, lets it learn, and restarts from it a neighbour that is off. */
static EVM_SHARED void evm_thrive(evm_memory_t *m, const uint8_t *x, evm_row_t unit)
{
    const unsigned fitness = m->hits[unit] + (unsigned)EVM_REWARD;
    m->hits[unit] = (uint8_t)(fitness < UINT8_MAX ? fitness : UINT8_MAX);
    evm_adapt(m, x, unit);
    for (uint8_t direction = 0; direction < 2 * EVM_AXES; direction++) {
        const evm_row_t other = evm_beside(m, unit, direction);
        if (other != EVM_NO_ROW && m->hits[other] == 0) {
            m->hits[other] = EVM_REWARD;
            for (unsigned i = 0; i < EVM_INPUTS; i++) {
                m->cells[other][i] = m->cells[unit][i];
            }
            evm_pull(m, other, x, 128);
            return;
        }
    }
}

static void evm_observe(evm_memory_t *m, const uint8_t *x, evm_result_t *result)
{
    evm_locate(m, x, result);
    if (!evm_take_note(m, x, result)) {
        return;
    }
    const evm_row_t taxed = evm_random_unit(m);
    if (m->stage >= EVM_GRACE) {
        m->hits[taxed] = (uint8_t)(m->hits[taxed] * 3u / 4u);
    }
    const evm_row_t winner = (evm_row_t)result->label;
    const evm_distance_t found = (evm_distance_t)result->distance;
    evm_thrive(m, x, winner);
    for (evm_row_t unit = 0; unit < EVM_ROWS; unit++) {
        if (unit != winner && m->hits[unit] != 0
            && evm_wins_locally(m, x, unit, found + found / 8)) {
            evm_thrive(m, x, unit);
        }
    }
}

static bool evm_is_sound(const evm_memory_t *m)
{
    return evm_map_is_sound(m);
}
