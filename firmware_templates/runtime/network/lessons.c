/* What the rules that train layers share: classes, the falling rate, and the delta rule. */
#pragma once
#include "../arithmetic/fixed.c"
#include "../arithmetic/identity.c"
#include "layers.c"

#define EVM_UNIT 2048                    /* 1.0 as a net input, and as an error */
#define EVM_MAX_ERROR 8191
#define EVM_MAX_BIAS INT32_C(0x4000000)
#define EVM_PATIENCE 1024u               /* the rate has halved after this many lessons */
#define EVM_MAX_LESSONS (15 * EVM_PATIENCE) /* and after these it falls no further */

static EVM_INLINE int16_t evm_error(int32_t gap)
{
    return (int16_t)evm_within(gap, EVM_MAX_ERROR);
}

/* Counts a lesson, and whether the net would have got it wrong. */
static EVM_SHARED void evm_tally(evm_memory_t *m, bool missed)
{
    if (m->lessons < EVM_MAX_LESSONS) {
        m->lessons++;
    }
    m->misses = (uint16_t)(m->misses - (m->misses >> 8) + (missed ? 255u : 0u));
}

/* The delta rule: moves each neuron of a layer by rate * error * signal. The rate is divided by
 * the signals' energy, so that no vector can make it overshoot. */
static EVM_SHARED void evm_correct(evm_memory_t *m, const evm_pass_t *pass, evm_layer_t layer,
                                   const int16_t *errors)
{
    const int8_t *const signals = pass->signals + layer.signal;
    uint32_t energy = 0;
    for (unsigned i = 0; i < layer.signals; i++) {
        energy += (uint16_t)(signals[i] * signals[i]);
    }
    energy = (energy >> 8) >> 2;
    const uint32_t divisor = energy > layer.signals + 8u ? energy : layer.signals + 8u;
    const uint32_t first = (uint32_t)EVM_RATE * EVM_PATIENCE;
    const uint32_t share = first / (divisor * (EVM_PATIENCE + m->lessons));
    const uint16_t rate = (uint16_t)(share < UINT16_MAX ? share + 1 : UINT16_MAX);
    int32_t *bias = m->biases + layer.neuron;
    int8_t *weights = (int8_t *)m->weights + layer.weight;
    for (; layer.neurons != 0; layer.neurons--, errors++, bias++, weights += layer.signals) {
        if (*errors != 0) {
            const int16_t step = (int16_t)evm_within(((int32_t)*errors * rate + 128) >> 8, INT16_MAX);
            const uint8_t dither = evm_random_byte(m);
            *bias = evm_within(*bias + ((step * INT32_C(4) + dither) >> 8), EVM_MAX_BIAS);
#if EVM_FINE
            evm_nudge_finely(weights, weights + EVM_SYNAPSES, signals, layer.signals, step);
#else
            evm_nudge(weights, signals, layer.signals, step, dither);
#endif
        }
    }
}

#if EVM_NUMERIC

/* Runs the net, and returns how far it falls short of a number. */
static int16_t evm_shortfall(evm_memory_t *m, const uint8_t *x, int number, evm_pass_t *pass)
{
    const int32_t offset = evm_within(number, INT16_MAX) - EVM_MIDDLE;
    const int32_t goal = evm_within((offset * 4096) >> EVM_MAGNITUDE, INT16_MAX);
    evm_forward(m, x, pass);
    const int32_t gap = goal - evm_level(pass);
    evm_tally(m, (gap < 0 ? -gap : gap) > (goal < 0 ? -goal : goal));
    return evm_error(gap);
}

#else

static EVM_INLINE bool evm_is_open(const evm_memory_t *m, unsigned answer)
{
    return m->biases[EVM_UNITS + answer] != EVM_CLOSED;
}

/* Gives all of a class's neurons one bias and no weights. */
static EVM_SHARED void evm_reset(evm_memory_t *m, unsigned label, int32_t bias)
{
    const evm_layer_t layer = evm_layer(EVM_DEPTH);
    const size_t size = (size_t)EVM_GROUP * layer.signals;
    int8_t *const weights = (int8_t *)m->weights + layer.weight + label * size;
    evm_clear(weights, size);
#if EVM_FINE
    evm_clear(weights + EVM_SYNAPSES, size);
#endif
    for (unsigned i = 0; i < EVM_GROUP; i++) {
        m->biases[EVM_UNITS + label * EVM_GROUP + i] = bias;
    }
}

/* Makes a label a class that can win. */
static void evm_open_class(evm_memory_t *m, const uint8_t *x, unsigned label)
{
    if (m->identity[label] == 0) {
        m->identity[label] = evm_mint(m, x);
    }
    if (!evm_is_open(m, label * EVM_GROUP)) {
        evm_reset(m, label, 0);
    }
}

/* Opens a class and runs the net. Returns the label that it would have given. */
static int evm_attempt(evm_memory_t *m, const uint8_t *x, int label, evm_pass_t *pass)
{
    evm_result_t result;
    evm_open_class(m, x, (unsigned)label);
    evm_forward(m, x, pass);
    evm_conclude(pass, &result);
    evm_tally(m, result.label != label);
    if (m->latest != (uint16_t)label) {
        m->latest = (uint16_t)label;
        m->streak = 0;
    }
    if (m->streak != UINT16_MAX) {
        m->streak++;
    }
    return result.label;
}

/* Closes a class, and frees its label too unless its identity was chosen. */
static evm_outcome_t evm_forget(evm_memory_t *m, int label)
{
    if (!evm_is_label(label)) {
        return EVM_BAD_LABEL;
    }
    evm_reset(m, (unsigned)label, EVM_CLOSED);
    if (m->identity[label] >= EVM_FIRST_MINTED) {
        m->identity[label] = 0;
    }
    return EVM_OK;
}

/* The label for a chosen identity, or for 0 a free label. EVM_NONE if all are taken. */
static int evm_add_class(evm_memory_t *m, uint16_t identity)
{
    evm_label_t label = evm_find_class(m, identity);
    if (label == EVM_NO_LABEL) {
        label = evm_find_class(m, 0);
    }
    if (label == EVM_NO_LABEL || identity >= EVM_FIRST_MINTED) {
        return EVM_NONE;
    }
    m->identity[label] = identity;
    return (int)label;
}

/* Whether none of a class's neurons can answer, or has a weight. */
static bool evm_is_closed(const evm_memory_t *m, unsigned label)
{
    const evm_layer_t layer = evm_layer(EVM_DEPTH);
    const size_t size = (size_t)EVM_GROUP * layer.signals, first = layer.weight + label * size;
    bool closed = true;
    for (unsigned i = 0; i < EVM_GROUP; i++) {
        closed = closed && !evm_is_open(m, label * EVM_GROUP + i);
    }
    for (size_t i = first; i < first + size; i++) {
        closed = closed && m->weights[0][i] == 0 && m->weights[EVM_FINE][i] == 0;
    }
    return closed;
}
#endif

/* Every bias is bounded, but for those of closed classes, which have no weights. */
static bool evm_is_sound(const evm_memory_t *m)
{
    unsigned unbounded = 0, closed = 0;
    for (unsigned neuron = 0; neuron < EVM_NEURONS; neuron++) {
        unbounded += m->biases[neuron] != evm_within(m->biases[neuron], EVM_MAX_BIAS);
    }
    for (unsigned label = 0; label < EVM_CLASSES; label++) {
        if (m->identity[label] >= EVM_UNTAUGHT) {
            return false;
        }
#if !EVM_NUMERIC
        if (evm_is_closed(m, label)) {
            closed++;
        } else if (m->identity[label] == 0) {
            return false;
        }
#endif
    }
    return unbounded == closed * EVM_GROUP && evm_identities_are_sound(m)
        && m->lessons <= EVM_MAX_LESSONS;
}
