/* Rules over weighted symptoms. A row is the sum of the cases that it has taken in, beside their
 * count. A case goes to the rule that it overlaps most, and overlap is the cosine. */
#include "classes.c"

#define EVM_WHOLE 1000     /* overlaps count thousandths */
#define EVM_MAX_CASES 126  /* a rule that holds this many is halved, which keeps its average */
#define EVM_LENGTH_BITS 10 /* of a length's fraction */

typedef struct {
    int16_t overlap;
    int16_t rival; /* the most that another diagnosis overlaps, if that is within the margin */
    evm_row_t row; /* EVM_NO_ROW if there is no rule */
} evm_choice_t;

/* The square root of a sum of squares, rounded down to EVM_LENGTH_BITS of fraction. */
static EVM_SHARED uint32_t evm_length_of(uint64_t squares)
{
    /* Two bits at a time come down from a byte of the squares, and then from the fraction. */
    uint32_t low = (uint32_t)squares;
    uint8_t high = (uint8_t)(squares >> 32);
    uint32_t root = 0, rest = 0;
    for (uint8_t pair = 0; pair < 20 + EVM_LENGTH_BITS; pair++) {
        if (pair < 4) {
            rest = rest << 2 | (uint8_t)(high >> 6);
            high = (uint8_t)(high << 2);
        } else {
            rest = rest << 2 | (uint8_t)((uint8_t)(low >> 24) >> 6);
            low <<= 2;
        }
        root <<= 1;
        if (rest > 2 * root) {
            rest -= 2 * root + 1;
            root++;
        }
    }
    return root;
}

static uint32_t evm_case_length(const uint8_t *x)
{
    uint32_t squares = 0;
    for (unsigned i = 0; i < EVM_INPUTS; i++) {
        squares += (unsigned)x[i] * x[i];
    }
    return evm_length_of(squares);
}

static EVM_INLINE uint32_t evm_add_product(uint32_t total, uint16_t sum, uint8_t weight)
{
#if defined(EVM_AVR_KERNELS)
    __asm__("mul %A[sum], %[weight]\n\t"
            "add %A[total], r0\n\t"
            "adc %B[total], r1\n\t"
            "adc %C[total], %[zero]\n\t"
            "adc %D[total], %[zero]\n\t"
            "mul %B[sum], %[weight]\n\t"
            "add %B[total], r0\n\t"
            "adc %C[total], r1\n\t"
            "clr r1\n\t"
            "adc %D[total], r1"
            : [total] "+&r"(total)
            : [sum] "r"(sum), [weight] "r"(weight), [zero] "r"((uint8_t)0));
    return total;
#else
    return total + (uint32_t)sum * weight;
#endif
}

/* A rule's sums times a case. Most symptoms are absent, and cost only their test. */
static EVM_SHARED uint32_t evm_product(const evm_memory_t *m, evm_row_t row, const uint8_t *x)
{
    const uint16_t *sums = m->sums[row];
    uint32_t total = 0;
    for (const uint8_t *const end = x + EVM_INPUTS; x != end; x++, sums++) {
        if (*x != 0) {
            total = evm_add_product(total, EVM_READ_16(*sums), *x);
        }
    }
    return total;
}

/* The cosine. A case without symptoms matches a rule without any, such as "healthy". */
static int16_t evm_overlap(uint32_t total, uint32_t own, uint32_t length)
{
    if (total == 0) {
        return (int16_t)(length == 0 && own == 0 ? EVM_WHOLE : 0);
    }
    const uint64_t lengths = (uint64_t)own * length;
    const uint64_t scaled = (uint64_t)total * ((uint32_t)EVM_WHOLE << 2 * EVM_LENGTH_BITS);
    const uint16_t found = (uint16_t)((scaled + lengths / 2) / lengths);
    return (int16_t)(found < EVM_WHOLE ? found : EVM_WHOLE);
}

/* Finds the first rule that overlaps most. Unless `only` is EVM_NO_LABEL, just that diagnosis's
 * rules compete. Rules that are further than the margin behind the leader cannot matter, and are
 * spared the cosine's long division. */
static EVM_SHARED void evm_best_rule(const evm_memory_t *m, const uint8_t *x, evm_label_t only,
                                     evm_choice_t *best)
{
    const uint32_t length = evm_case_length(x);
    evm_label_t leader = EVM_NO_LABEL;
    uint16_t bar = 0; /* rounded down: the case's length, times the least cosine that matters */
    best->row = EVM_NO_ROW;
    best->overlap = best->rival = -EVM_WHOLE;
    for (evm_row_t row = 0; row < EVM_ROWS; row++) {
        const evm_label_t label = EVM_LABEL_OF(m, row);
        if (EVM_READ_8(m->count[row]) == 0 || (only != EVM_NO_LABEL && label != only)) {
            continue;
        }
        const uint32_t total = evm_product(m, row, x), own = EVM_READ_32(m->length[row]);
        if (total < (own >> EVM_LENGTH_BITS) * bar) {
            continue;
        }
        const int16_t found = evm_overlap(total, own, length);
        if (found > best->overlap) {
            if (found > EVM_MARGIN) { /* thousandths are taken for 1024ths, which errs low */
                const uint16_t least = (uint16_t)(found - EVM_MARGIN - 1);
                bar = (uint16_t)((length >> EVM_LENGTH_BITS) * least >> 10);
            }
            if (label != leader) {
                best->rival = best->overlap;
            }
            leader = label;
            best->row = row;
            best->overlap = found;
        } else if (label != leader && found > best->rival) {
            best->rival = found;
        }
    }
}

/* Gives the verdict and returns the winning rule. The outputs become each symptom's share of
 * the score. */
static EVM_SHARED evm_row_t evm_diagnose(const evm_memory_t *m, evm_live_t *live,
                                         const uint8_t *x, evm_result_t *result)
{
    evm_choice_t best;
    evm_best_rule(m, x, EVM_NO_LABEL, &best);
    const uint32_t total = best.row == EVM_NO_ROW ? 0 : evm_product(m, best.row, x);
    for (unsigned i = 0; i < EVM_INPUTS; i++) {
        const uint32_t part = total == 0 ? 0 : (uint32_t)EVM_READ_16(m->sums[best.row][i]) * x[i];
        live->outputs[i] = (int16_t)(part == 0 ? 0 : (100 * part + total / 2) / total);
    }
    result->label = EVM_NONE;
    result->status = EVM_UNKNOWN;
    result->distance = EVM_FAR;
    if (best.row != EVM_NO_ROW) {
        result->label = (int16_t)EVM_LABEL_OF(m, best.row);
        result->distance = EVM_WHOLE - best.overlap;
        if (best.overlap >= EVM_CUTOFF) {
            result->status = best.overlap - best.rival <= EVM_MARGIN ? EVM_UNCERTAIN : EVM_KNOWN;
        }
    }
    return best.row;
}

static EVM_SHARED void evm_add_case(evm_memory_t *m, evm_row_t row, const uint8_t *x)
{
    const unsigned halve = m->count[row] == EVM_MAX_CASES ? 1 : 0;
    uint64_t squares = 0;
    m->count[row] = (uint8_t)((m->count[row] >> halve) + 1);
    for (unsigned i = 0; i < EVM_INPUTS; i++) {
        const uint16_t sum = (uint16_t)((m->sums[row][i] >> halve) + x[i]);
        m->sums[row][i] = sum;
        squares += (uint32_t)sum * sum;
    }
    m->length[row] = evm_length_of(squares);
}

/* Makes x a new rule. There is a row for each diagnosis, unless a cut save left one twice. */
static void evm_found_rule(evm_memory_t *m, const uint8_t *x, evm_label_t label)
{
    const evm_row_t row = evm_free_row(m);
    if (row != EVM_NO_ROW) {
        m->label[row] = label;
        evm_clear(m->sums[row], sizeof m->sums[row]);
        evm_add_case(m, row, x);
    }
}

static void evm_predict(const evm_memory_t *m, evm_live_t *live, const uint8_t *x,
                        evm_result_t *result)
{
    evm_diagnose(m, live, x, result);
}

static evm_outcome_t evm_learn(evm_memory_t *m, const evm_live_t *live, const uint8_t *x, int label)
{
    (void)live;
    if (!evm_is_label(label)) {
        return EVM_BAD_LABEL;
    }
    evm_choice_t own;
    evm_adopt(m, x, (evm_label_t)label);
    evm_best_rule(m, x, (evm_label_t)label, &own);
    if (own.row == EVM_NO_ROW) {
        evm_found_rule(m, x, (evm_label_t)label);
    } else {
        evm_add_case(m, own.row, x);
    }
    return EVM_OK;
}

static void evm_observe(evm_memory_t *m, evm_live_t *live, const uint8_t *x, evm_result_t *result)
{
    const evm_row_t row = evm_diagnose(m, live, x, result);
    if (result->status == EVM_KNOWN) {
        evm_add_case(m, row, x);
    } else if (result->status == EVM_UNKNOWN) {
        const int label = evm_add_class(m, 0);
        if (label != EVM_NONE) {
            evm_adopt(m, x, (evm_label_t)label);
            m->identity[label] = (uint16_t)(m->identity[label] | EVM_UNTAUGHT);
            evm_found_rule(m, x, (evm_label_t)label);
        }
    }
}

static bool evm_rule_is_sound(const evm_memory_t *m, evm_row_t row)
{
    uint64_t squares = 0;
    for (unsigned i = 0; i < EVM_INPUTS; i++) {
        const uint16_t sum = m->sums[row][i];
        if (sum > m->count[row] * 255u) {
            return false;
        }
        squares += (uint32_t)sum * sum;
    }
    return m->count[row] <= EVM_MAX_CASES && m->length[row] == evm_length_of(squares);
}

static bool evm_is_sound(const evm_memory_t *m)
{
    for (evm_row_t row = 0; row < EVM_ROWS; row++) {
        if (m->count[row] != 0 && !evm_rule_is_sound(m, row)) {
            return false;
        }
    }
    return m->random != 0 && evm_classes_are_sound(m);
}
