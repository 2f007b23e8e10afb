/* Rows that belong to classes. */
#include "../arithmetic/fixed.c"
#include "../arithmetic/identity.c"
#include "rows.c"

static EVM_SHARED bool evm_is_untaught(const evm_memory_t *m, evm_label_t label)
{
    return m->identity[label] >= EVM_UNTAUGHT;
}

/* Frees a class's rows, and its label too unless its identity was chosen. */
static EVM_SHARED evm_outcome_t evm_forget(evm_memory_t *m, int label)
{
    if (!evm_is_label(label)) {
        return EVM_BAD_LABEL;
    }
    for (evm_row_t row = 0; row < EVM_ROWS; row++) {
        if (m->label[row] == (evm_label_t)label) {
            m->count[row] = 0;
        }
    }
    if (m->identity[label] >= EVM_FIRST_MINTED) {
        m->identity[label] = 0;
    }
    return EVM_OK;
}

/* Makes a label a taught class. What it had found untaught need not be this, so it goes. */
static EVM_SHARED void evm_adopt(evm_memory_t *m, const uint8_t *x, evm_label_t label)
{
    uint16_t identity = m->identity[label];
    if (identity == 0) {
        identity = evm_mint(m, x);
    } else if (identity >= EVM_UNTAUGHT) {
        evm_forget(m, (int)label);
    }
    m->identity[label] = identity % EVM_UNTAUGHT;
}

/* Forgets the untaught class that has been seen least. Returns its label or EVM_NO_LABEL. */
static EVM_SHARED evm_label_t evm_forget_untaught(evm_memory_t *m)
{
    evm_label_t label = EVM_NO_LABEL;
    uint8_t least = UINT8_MAX;
    for (evm_row_t row = 0; row < EVM_ROWS; row++) {
        const uint8_t count = m->count[row];
        if (count != 0 && count < least && evm_is_untaught(m, m->label[row])) {
            least = count;
            label = m->label[row];
        }
    }
    evm_forget(m, (int)label);
    return label;
}

/* The label for a chosen identity, or for 0 a free label. EVM_NONE if all are taught. */
static EVM_SHARED int evm_add_class(evm_memory_t *m, uint16_t identity)
{
    if (identity >= EVM_FIRST_MINTED) {
        return EVM_NONE;
    }
    evm_label_t label = evm_find_class(m, identity);
    if (label == EVM_NO_LABEL) {
        label = evm_find_class(m, 0);
    }
    if (label == EVM_NO_LABEL) {
        label = evm_forget_untaught(m);
    }
    if (label == EVM_NO_LABEL) {
        return EVM_NONE;
    }
    m->identity[label] = identity;
    return (int)label;
}

/* Whether each row has a label, and each row in use a class. */
static bool evm_classes_are_sound(const evm_memory_t *m)
{
    for (evm_row_t row = 0; row < EVM_ROWS; row++) {
        const evm_label_t label = m->label[row];
        if (label >= EVM_CLASSES || (m->count[row] != 0 && m->identity[label] == 0)) {
            return false;
        }
    }
    return evm_counts_are_sound(m) && evm_identities_are_sound(m);
}

/* For the kinds with one row a class: whether each row in use has its own number as label. */
static bool evm_rows_are_classes(const evm_memory_t *m)
{
    for (evm_row_t row = 0; row < EVM_ROWS; row++) {
        if (m->count[row] != 0 && m->label[row] != row) {
            return false;
        }
    }
    return evm_classes_are_sound(m);
}
