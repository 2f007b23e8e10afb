/* Kosko's bidirectional associative memory. A vector is a pair: its first EVM_LEFT inputs, then the
 * rest. Each side drives only the other. */
#include "feedback.c"

#define EVM_FIRST_OF(left) ((left) ? 0u : EVM_LEFT)
#define EVM_END_OF(left) ((left) ? EVM_LEFT + 0u : EVM_INPUTS)

static bool evm_is_blank(const int8_t *signals, unsigned first, unsigned end)
{
    while (first < end && signals[first] < 0) {
        first++;
    }
    return first == end;
}

/* Sets one side from the other, and says whether it was so already. */
static EVM_SHARED bool evm_cross(const evm_memory_t *m, int8_t *signals, bool from_left)
{
    const int shares[] = {EVM_WHOLE / (EVM_INPUTS - EVM_LEFT), EVM_WHOLE / EVM_LEFT};
    int16_t strengths[EVM_ROWS];
    for (evm_row_t row = 0; row < EVM_ROWS; row++) {
        strengths[row] = 0;
        if (EVM_READ_8(m->count[row]) != 0) {
            const int found =
                evm_overlap(m->bits[row], signals, EVM_FIRST_OF(from_left), EVM_END_OF(from_left));
            strengths[row] = evm_pull((int16_t)(found * shares[from_left]));
        }
    }
    bool still = true;
    for (unsigned unit = EVM_FIRST_OF(!from_left); unit < EVM_END_OF(!from_left); unit++) {
        const int32_t net = evm_net_input(m, unit, strengths, strengths);
        if (signals[unit] > 0 ? net < 0 : net > 0) {
            signals[unit] = (int8_t)-signals[unit];
            still = false;
        }
    }
    return still;
}

/* Recalls from the left side, or from the right if only that has a unit on. */
static void evm_predict(const evm_memory_t *m, evm_live_t *live, const uint8_t *x,
                        evm_result_t *result)
{
    int8_t *const signals = live->outputs;
    evm_cue(x, signals);
    const bool from_left =
        !evm_is_blank(signals, 0, EVM_LEFT) || evm_is_blank(signals, EVM_LEFT, EVM_INPUTS);
    bool settled = false;
    for (uint8_t left = EVM_SWEEPS; left != 0 && !settled; left--) {
        evm_cross(m, signals, from_left);
        settled = evm_cross(m, signals, !from_left);
    }
    evm_verdict(m, signals, x, EVM_FIRST_OF(from_left), EVM_END_OF(from_left), settled, result);
    evm_as_bits(signals);
}
