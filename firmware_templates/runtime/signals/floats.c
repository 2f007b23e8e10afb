/* Converting decimal values exactly as the PC does. */
#include "../platform.c"
#include "../scales.h"

/* Rounds halves away from zero and saturates. A NaN becomes the least input. */
static evm_input_t evm_from_float(float value, const evm_decimal_t *column)
{
    evm_decimal_t decimal;
    evm_copy_from_flash(&decimal, column, sizeof decimal);
    const float offset = value - decimal.centre;
    const float scaled = offset * decimal.factor;
    if (!(scaled > (float)EVM_INPUT_MIN)) {
        return EVM_INPUT_MIN;
    }
    if (scaled >= (float)EVM_INPUT_MAX) {
        return EVM_INPUT_MAX;
    }
    const int32_t halves = (int32_t)(scaled * 2.0f);
    return (evm_input_t)((halves + (halves < 0 ? -1 : 1)) / 2);
}
