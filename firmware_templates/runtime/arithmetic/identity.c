/* Class identities, which say who a class is whatever its label or its name. */
#pragma once
#include "../platform.c"

#define EVM_FIRST_MINTED 0x1000u /* identities below this were chosen, not minted */
#define EVM_UNTAUGHT 0x8000u     /* a flag beside the identity */
#define EVM_NO_LABEL EVM_CLASSES

#if EVM_CLASSES < 256
typedef uint8_t evm_label_t;
#define EVM_LABEL_OF(m, row) EVM_READ_8((m)->label[row])
#else
typedef uint16_t evm_label_t;
#define EVM_LABEL_OF(m, row) EVM_READ_16((m)->label[row])
#endif

/* The first label that has an identity, or EVM_NO_LABEL. The identity 0 finds a free label. */
static EVM_SHARED evm_label_t evm_find_class(const evm_memory_t *m, uint16_t identity)
{
    evm_label_t label = 0;
    while (label < EVM_CLASSES && m->identity[label] % EVM_UNTAUGHT != identity) {
        label++;
    }
    return label;
}

/* A fresh identity. It depends on x, because boards flashed alike draw the same numbers. */
static uint16_t evm_mint(const evm_memory_t *m, const uint8_t *x)
{
    uint16_t identity = (uint16_t)m->random;
    for (const uint8_t *const end = x + EVM_INPUTS; x != end; x++) {
        identity = (uint16_t)(identity * 149u + *x);
    }
    do {
        identity = (uint16_t)((identity + 12345u) % EVM_UNTAUGHT);
    } while (identity < EVM_FIRST_MINTED || evm_find_class(m, identity) != EVM_NO_LABEL);
    return identity;
}

static bool evm_is_label(int label)
{
    return label >= 0 && label < EVM_CLASSES;
}

/* Whether no two labels have one identity, and no free label has the flag. */
static bool evm_identities_are_sound(const evm_memory_t *m)
{
    for (evm_label_t label = 0; label < EVM_CLASSES; label++) {
        const uint16_t taken = m->identity[label] % EVM_UNTAUGHT;
        if (m->identity[label] != 0 && (taken == 0 || evm_find_class(m, taken) != label)) {
            return false;
        }
    }
    return true;
}
