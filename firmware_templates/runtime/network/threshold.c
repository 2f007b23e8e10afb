/* A net of threshold neurons. The signals are the inputs followed by the neurons' outputs.
 * A neuron fires when w.s - h >= 0, and all neurons update together, once a tick. */
#include "loop.c"

/* Updates every neuron. The label is the final neuron with the largest w.s - h. */
static void evm_tick(const evm_memory_t *m, evm_live_t *live, const int16_t *x,
                     evm_result_t *result)
{
    int16_t before[EVM_NEURONS];
    for (unsigned neuron = 0; neuron < EVM_NEURONS; neuron++) {
        before[neuron] = live->outputs[neuron];
    }
    result->label = EVM_NONE;
    result->status = EVM_UNKNOWN;
    result->distance = EVM_FAR;
    for (unsigned neuron = 0; neuron < EVM_NEURONS; neuron++) {
        const evm_weight_t *const weights = m->weights[neuron];
        const int32_t net = evm_weigh(weights, x, EVM_INPUTS)
                            + evm_weigh(weights + EVM_INPUTS, before, EVM_NEURONS)
                            - (int32_t)EVM_READ_32(m->thresholds[neuron]);
        live->outputs[neuron] = net >= 0;
        if (EVM_READ_8(m->final[neuron]) == 0) {
            continue;
        }
        if (net >= 0) {
            result->status = result->status == EVM_UNKNOWN ? EVM_KNOWN : EVM_UNCERTAIN;
        }
        if (result->label == EVM_NONE || -net < result->distance) {
            result->label = (int16_t)neuron;
            result->distance = -net;
        }
    }
}

static void evm_predict(const evm_memory_t *m, evm_live_t *live, const int16_t *x,
                        evm_result_t *result)
{
    for (unsigned tick = 0; tick < EVM_TICKS; tick++) {
        evm_tick(m, live, x, result);
    }
}

static bool evm_is_sound(const evm_live_t *live)
{
    for (unsigned neuron = 0; neuron < EVM_NEURONS; neuron++) {
        if (live->outputs[neuron] != 0 && live->outputs[neuron] != 1) {
            return false;
        }
    }
    return true;
}
