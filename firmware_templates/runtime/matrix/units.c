/* Rows without classes: whether the winner is near. All units share one reach, which rises when
 * a vector falls outside and sinks when one falls inside, so it settles at the stated rate of
 * false alarms. */
#include "winner.c"

#define EVM_REACH_RISE 128 /* half a level */
#define EVM_CATCH_UP 16    /* the rise for each level that a vector is outside, if that is more */

/* By how many levels a distance is outside the reach. One step in each cell is allowed for. */
static EVM_SHARED int evm_beyond(const evm_memory_t *m, evm_distance_t found)
{
    return evm_to_level((uint32_t)found + EVM_INPUTS) - (int)(EVM_READ_16(m->reach) / 256u);
}

static EVM_SHARED void evm_name_unit(const evm_memory_t *m, evm_row_t unit, evm_distance_t found,
                                     evm_result_t *result)
{
    const bool empty = unit == EVM_NO_ROW;
    result->label = (int16_t)(empty ? EVM_NONE : (int)unit);
    result->status = empty || evm_beyond(m, found) > 0 ? EVM_UNKNOWN : EVM_KNOWN;
    result->distance = empty ? EVM_FAR : (int32_t)found;
}

/* Takes the distance of one more vector into the reach. */
static void evm_track_reach(evm_memory_t *m, evm_distance_t found)
{
    const int rise = EVM_CATCH_UP * evm_beyond(m, found);
    if (rise > 0) {
        m->reach = (uint16_t)(m->reach + (unsigned)(rise > EVM_REACH_RISE ? rise : EVM_REACH_RISE));
    } else {
        m->reach = (uint16_t)(m->reach - (((unsigned)EVM_LEAK + evm_random_byte(m)) >> 8));
    }
}

static evm_row_t evm_random_unit(evm_memory_t *m)
{
    const unsigned high = evm_random_byte(m);
    return (evm_row_t)((high * 256u + evm_random_byte(m)) % EVM_ROWS);
}

static bool evm_reach_is_sound(const evm_memory_t *m)
{
    return m->random != 0 && m->reach / 256u <= EVM_MAX_LEVEL;
}
