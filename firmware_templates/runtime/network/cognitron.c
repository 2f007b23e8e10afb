/* Fukushima's cognitron. Each layer is a line of cells. A cell is excited by a small area of the
 * layer before it, and inhibited by a cell that takes that area's mean. Only the strongest in a
 * vicinity is reinforced. */
#include "../arithmetic/fixed.c"
#include "dense.c"

#define EVM_FULL 127    /* a signal of 1 */
#define EVM_STRONG 2048 /* a step that adds 4 to a winner's weight on a full signal */
#define EVM_FAINT 256   /* and one that adds 1/2, where no cell responds */
#define EVM_HEAVY 120   /* past either of these, a cell's weights are halved */
#define EVM_HEAVY_INHIBITION 49152u

static EVM_SHARED unsigned evm_total_of(const int8_t *signals)
{
    unsigned total = 0;
    for (uint8_t left = EVM_AREA; left != 0; left--) {
        total += (uint8_t)*signals++;
    }
    return total;
}

static const int8_t *evm_area_of(const int8_t *signals, uint8_t layer, uint8_t unit)
{
#if EVM_INPUTS > 256
    const uint32_t first = (uint32_t)unit * (EVM_INPUTS - EVM_AREA) / (EVM_UNITS - 1);
#else
    const unsigned first = (unsigned)unit * (EVM_INPUTS - EVM_AREA) / (EVM_UNITS - 1);
#endif
    return signals + (layer == 0 ? first : (unsigned)unit * (EVM_UNITS - EVM_AREA) / (EVM_UNITS - 1));
}

/* (1 + excitation) / (1 + inhibition) - 1, scaled so that the cell's own pattern gives EVM_FULL. */
static uint8_t evm_respond(const evm_memory_t *m, unsigned cell, const int8_t *area)
{
    const uint32_t inhibition = (uint32_t)EVM_READ_16(m->inhibition[cell]) * evm_total_of(area) >> 8;
    const int32_t excess =
        evm_dot(-(int32_t)inhibition, m->weights[cell], area, EVM_AREA, EVM_IN_MEMORY);
    if (excess <= 0) {
        return 0;
    }
    const uint32_t gain = EVM_FULL * EVM_SELECTIVITY / (100 - EVM_SELECTIVITY);
    const uint32_t response = (uint32_t)excess * gain / (EVM_FULL * EVM_AREA + inhibition);
    return (uint8_t)(response < EVM_FULL ? response : EVM_FULL);
}

static void evm_reinforce(evm_memory_t *m, unsigned cell, const int8_t *area, bool fired)
{
    const unsigned total = evm_total_of(area);
    if (total == 0) {
        return;
    }
    int8_t *const weights = m->weights[cell];
    unsigned inhibition = m->inhibition[cell];
    evm_nudge(weights, area, EVM_AREA, fired ? EVM_STRONG : EVM_FAINT, evm_random_byte(m));
    if (fired) {
        const uint32_t squares = (uint32_t)evm_dot(0, area, area, EVM_AREA, EVM_IN_RAM);
        inhibition += (unsigned)(squares / total) * 2u * EVM_SELECTIVITY / 25u;
    } else {
        inhibition += total / EVM_AREA;
    }
    bool heavy = inhibition > EVM_HEAVY_INHIBITION;
    for (uint8_t i = 0; i < EVM_AREA; i++) {
        heavy = heavy || weights[i] > EVM_HEAVY;
    }
    for (uint8_t i = 0; heavy && i < EVM_AREA; i++) {
        weights[i] = (int8_t)((weights[i] + 1) >> 1);
    }
    m->inhibition[cell] = (uint16_t)(heavy ? inhibition >> 1 : inhibition);
}

/* `learner` is the memory again if it is to learn, and otherwise null. */
static EVM_SHARED void evm_propagate(const evm_memory_t *m, evm_memory_t *learner, int8_t *outputs,
                                     const uint8_t *x, evm_result_t *result)
{
    int8_t signals[EVM_INPUTS + EVM_UNITS];
    uint8_t responses[EVM_UNITS];
    for (unsigned i = 0; i < EVM_INPUTS; i++) {
        signals[i] = (int8_t)(x[i] >> 1);
    }
    for (uint8_t layer = 0; layer < EVM_LAYERS; layer++) {
        const unsigned first_cell = (unsigned)layer * EVM_UNITS;
        for (uint8_t unit = 0; unit < EVM_UNITS; unit++) {
            responses[unit] = evm_respond(m, first_cell + unit, evm_area_of(signals, layer, unit));
        }
        for (uint8_t unit = 0; unit < EVM_UNITS; unit++) {
            const uint8_t own = responses[unit];
            unsigned around = 0;
            bool wins = true;
            int other = unit > EVM_VICINITY ? unit - EVM_VICINITY : 0;
            for (; other <= unit + EVM_VICINITY && other < EVM_UNITS; other++) {
                around += responses[other];
                wins = wins && responses[other] < own + (other >= unit);
            }
#if EVM_FROZEN
            (void)learner;
#else
            if (learner != NULL && (wins || around == 0)) {
                evm_reinforce(learner, first_cell + unit, evm_area_of(signals, layer, unit),
                              around != 0);
            }
#endif
            const unsigned mean = around / (2 * EVM_VICINITY + 1);
            outputs[unit] = (int8_t)(own > mean ? (own - mean) * EVM_FULL / (EVM_FULL + mean) : 0);
        }
        for (uint8_t unit = 0; unit < EVM_UNITS; unit++) {
            signals[unit] = outputs[unit];
        }
    }
    uint8_t best = 0;
    for (uint8_t unit = 1; unit < EVM_UNITS; unit++) {
        if (outputs[unit] > outputs[best]) {
            best = unit;
        }
    }
    const bool silent = outputs[best] == 0;
    result->label = (int16_t)(silent ? EVM_NONE : best);
    result->status = silent ? EVM_UNKNOWN : EVM_KNOWN;
    result->distance = silent ? EVM_FAR : EVM_FULL - outputs[best];
}

static void evm_predict(const evm_memory_t *m, evm_live_t *live, const uint8_t *x,
                        evm_result_t *result)
{
    evm_propagate(m, NULL, live->outputs, x, result);
}

static void evm_observe(evm_memory_t *m, evm_live_t *live, const uint8_t *x, evm_result_t *result)
{
    evm_propagate(m, m, live->outputs, x, result);
}

static bool evm_is_sound(const evm_memory_t *m)
{
    for (unsigned cell = 0; cell < EVM_NEURONS; cell++) {
        for (uint8_t i = 0; i < EVM_AREA; i++) {
            if (m->weights[cell][i] < 0 || m->inhibition[cell] > EVM_HEAVY_INHIBITION) {
                return false;
            }
        }
    }
    return true;
}
