/* Miikkulainen's map, which has no search for a winner. Each unit responds to the input, excites
 * the units around it and inhibits all. Under strong inhibition the activity draws together in one
 * place, and as that eases it spreads into a bubble. Each unit learns by its own activity. */
#include "organise.c"

#define EVM_ROUNDS 3     /* of lateral excitation */
#define EVM_AREA 6u      /* a bubble's activity, in fully active units for each squared radius */
#define EVM_FULL 255u    /* a fully active unit */
#define EVM_LOUDEST 1500 /* more than the level of any distance */

/* What the input gives a unit. It falls by 128 each time the distance doubles. */
static uint16_t evm_response(uint32_t found)
{
    uint16_t left = EVM_LOUDEST;
    for (; found >= 128; found >>= 1) {
        left = (uint16_t)(left - 64);
    }
    return (uint16_t)(2 * (left - found));
}

/* Sets each unit's activity under some inhibition, and returns the total. */
static EVM_SHARED uint32_t evm_activate(evm_live_t *live, uint16_t inhibition)
{
    uint32_t total = 0;
    for (evm_row_t unit = 0; unit < EVM_ROWS; unit++) {
        const uint16_t net = live->net[unit];
        const uint16_t excess = (uint16_t)(net > inhibition ? net - inhibition : 0);
        live->activity[unit] = (uint8_t)(excess < EVM_FULL ? excess : EVM_FULL);
        total += live->activity[unit];
    }
    return total;
}

/* Raises the inhibition that all units share until the total activity is down to `allowed`. */
static EVM_SHARED void evm_restrain(evm_live_t *live, uint32_t allowed)
{
    uint16_t inhibition = 0;
    for (uint16_t step = 8192; step != 0; step >>= 1) {
        if (evm_activate(live, (uint16_t)(inhibition + step)) >= allowed) {
            inhibition = (uint16_t)(inhibition + step);
        }
    }
    evm_activate(live, inhibition);
}

/* Twice the activity within a squared distance of a unit. All of it is below 255 + EVM_ROWS. */
static uint16_t evm_excitation(const evm_memory_t *m, const evm_live_t *live, evm_row_t unit,
                               uint32_t extent)
{
    const evm_row_t home = (evm_row_t)(unit / EVM_LINE);
    const uint8_t column = (uint8_t)(unit % EVM_LINE);
    unsigned total = 0;
    for (evm_row_t line = 0; line < EVM_LINES; line++) {
        const uint16_t across = evm_apart(m, line, home);
        for (uint8_t along = 0; along < EVM_LINE && across <= extent; along++) {
            const unsigned gap = evm_gap(along, column);
            if (across + gap * gap <= extent) {
                total += live->activity[line * EVM_LINE + along];
            }
        }
    }
    return (uint16_t)(2 * total);
}

/* Lets a bubble form, and answers with its peak. */
static void evm_predict(const evm_memory_t *m, evm_live_t *live, const uint8_t *x,
                        evm_result_t *result)
{
    if (EVM_READ_8(m->hits[0]) == 0) {
        evm_name_unit(m, EVM_NO_ROW, 0, result);
        return;
    }
    const uint32_t spread = evm_spread_now(m);
    const uint32_t extent = spread < 128 ? 1 : spread / 128;
    const uint32_t half = UINT32_C(128) * EVM_ROWS;
    uint32_t allowed = EVM_AREA * spread < half ? EVM_AREA * spread : half;
    if (allowed < EVM_FULL) {
        allowed = EVM_FULL;
    }
    for (evm_row_t unit = 0; unit < EVM_ROWS; unit++) {
        const uint32_t found = evm_distance(m->cells[unit], x);
        live->net[unit] = live->drive[unit] = evm_response(found + EVM_INPUTS);
    }
    for (uint8_t left = EVM_ROUNDS; left != 0; left--) {
        evm_restrain(live, EVM_FULL);
        for (evm_row_t unit = 0; unit < EVM_ROWS; unit++) {
            live->net[unit] = (uint16_t)(live->drive[unit] + evm_excitation(m, live, unit, extent));
        }
    }
    evm_restrain(live, allowed);
    evm_row_t peak = 0;
    for (evm_row_t unit = 1; unit < EVM_ROWS; unit++) {
        if (live->net[unit] > live->net[peak]) {
            peak = unit;
        }
    }
    evm_name_unit(m, peak, evm_distance(m->cells[peak], x), result);
}

/* Hebbian growth of each active unit's synapses, which then shrink to their old total. An input
 * has two synapses, w for x and 255 - w for 255 - x, so a unit's total is fixed. Growing by g
 * times the input and dividing by 1 + g is a move of g / (1 + g) toward it. */
static void evm_redistribute(evm_memory_t *m, const evm_live_t *live, const uint8_t *x)
{
    const uint32_t rate = evm_from_level(evm_rate_level(m));
    uint8_t dither = evm_random_byte(m);
    for (evm_row_t unit = 0; unit < EVM_ROWS; unit++) {
        if (live->activity[unit] != 0) {
            const uint32_t growth = rate * live->activity[unit] >> 8;
            const uint32_t share = (growth << 16) / (UINT32_C(65536) + growth);
            dither = (uint8_t)(dither + EVM_DITHER_STEP);
            evm_move_unit(m, unit, x, (uint8_t)((share + dither) >> 8), false);
        }
    }
}

static void evm_observe(evm_memory_t *m, evm_live_t *live, const uint8_t *x, evm_result_t *result)
{
    evm_predict(m, live, x, result);
    if (evm_take_note(m, x, result)) {
        evm_redistribute(m, live, x);
    }
}

static bool evm_is_sound(const evm_memory_t *m)
{
    return evm_map_is_sound(m);
}
