/* Units that come and go. A unit is a row, and its number is the label. */
#pragma once
#include "loop.c"

static evm_outcome_t evm_forget(evm_memory_t *m, int label)
{
    if (label < 0 || label >= EVM_ROWS) {
        return EVM_BAD_LABEL;
    }
    m->count[label] = 0;
    return EVM_OK;
}
