/* The original evolutive matrix. A class is one row of exact sums. The matrix loop searches the
 * rows' means, which are magnified so that the mean of small counts keeps its fraction. */
#include "regions.c"

#define EVM_MAX_SEEN (UINT32_C(1) << 23) /* a row this full is halved, so no sum can wrap */

static void evm_magnify(const uint8_t *x, uint8_t *zoomed)
{
    for (unsigned i = 0; i < EVM_INPUTS; i++) {
        zoomed[i] = (uint8_t)(x[i] * (unsigned)EVM_ZOOM);
    }
}

#if EVM_ORIGINAL
/* row.x - h, where h is the row's sum. */
static int64_t evm_score(const evm_memory_t *m, evm_row_t row, const uint8_t *x)
{
    int64_t sum = 0;
    for (unsigned i = 0; i < EVM_INPUTS; i++) {
        sum += (int64_t)EVM_READ_32(m->sums[row][i]) * (x[i] - 1);
    }
    return sum;
}
#endif

/* Finds the winner, gives the verdict, and returns the overshoot. */
static int evm_recognise(const evm_memory_t *m, const uint8_t *x, uint8_t *zoomed,
                         evm_match_t *match, evm_result_t *result)
{
    evm_magnify(x, zoomed);
#if EVM_ORIGINAL
    int64_t most = 0;
    match->distance = EVM_ANY_DISTANCE;
    match->row = EVM_NO_ROW;
    match->contested = false;
    for (evm_row_t row = 0; row < EVM_ROWS; row++) {
        if (EVM_READ_8(m->count[row]) != 0) {
            const int64_t found = evm_score(m, row, x);
            if (match->row == EVM_NO_ROW || found > most) {
                most = found;
                match->row = row;
                match->distance = evm_distance(m->cells[row], zoomed);
                match->contested = false;
            } else if (found == most) {
                match->contested = true;
            }
        }
    }
    const int excess = evm_verdict(m, zoomed, match, result);
    if (match->row != EVM_NO_ROW) {
        result->distance = most > EVM_FAR ? -EVM_FAR : most < -EVM_FAR ? EVM_FAR : (int32_t)-most;
    }
    return excess;
#else
    evm_search(m, zoomed, EVM_ANY_DISTANCE, EVM_NO_LABEL, match);
    return evm_verdict(m, zoomed, match, result);
#endif
}

static void evm_accumulate(evm_memory_t *m, evm_row_t row, const uint8_t *x)
{
    evm_count_up(m, row);
    const unsigned halve = m->seen[row] == EVM_MAX_SEEN ? 1 : 0;
    const uint32_t seen = (m->seen[row] >> halve) + 1;
    m->seen[row] = seen;
    for (unsigned i = 0; i < EVM_INPUTS; i++) {
        const uint32_t sum = (m->sums[row][i] >> halve) + x[i];
        m->sums[row][i] = sum;
        m->cells[row][i] = (uint8_t)((sum * EVM_ZOOM + seen / 2) / seen);
    }
}

static void evm_start_row(evm_memory_t *m, evm_row_t row, const uint8_t *x, const uint8_t *zoomed)
{
    evm_found_row(m, row, zoomed, row, m->usual);
    m->seen[row] = 1;
    for (unsigned i = 0; i < EVM_INPUTS; i++) {
        m->sums[row][i] = x[i];
    }
}

static void evm_predict(const evm_memory_t *m, const uint8_t *x, evm_result_t *result)
{
    uint8_t zoomed[EVM_INPUTS];
    evm_match_t match;
    evm_recognise(m, x, zoomed, &match, result);
}

static evm_outcome_t evm_learn(evm_memory_t *m, const uint8_t *x, int label)
{
    if (!evm_is_label(label)) {
        return EVM_BAD_LABEL;
    }
    uint8_t zoomed[EVM_INPUTS];
    evm_magnify(x, zoomed);
    evm_match_t own = {0, (evm_row_t)label, 0, false};
    evm_adopt(m, x, own.row);
    if (m->count[own.row] == 0) {
        evm_start_row(m, own.row, x, zoomed);
    } else {
        own.distance = evm_distance(m->cells[own.row], zoomed);
        const bool outside = evm_overshoot(m, zoomed, &own) > 0;
        evm_calibrate(m, own.level, outside);
        evm_fit_region(m, own.row, zoomed, own.level);
        evm_accumulate(m, own.row, x);
    }
    return EVM_OK;
}

static void evm_observe(evm_memory_t *m, const uint8_t *x, evm_result_t *result)
{
    uint8_t zoomed[EVM_INPUTS];
    evm_match_t match;
    const int excess = evm_recognise(m, x, zoomed, &match, result);
    if (evm_is_novel(m, result->label, excess)) {
        const int label = evm_add_class(m, 0);
        if (label != EVM_NONE) {
            evm_start_row(m, (evm_row_t)label, x, zoomed);
            m->identity[label] = (uint16_t)(evm_mint(m, x) + EVM_UNTAUGHT);
        }
    } else if (evm_is_untaught(m, match.row)) {
        evm_fit_region(m, match.row, zoomed, match.level);
        evm_accumulate(m, match.row, x);
    } else if (result->status == EVM_KNOWN) {
        evm_accumulate(m, match.row, x);
    }
}

/* Each row in use has seen vectors, and their mean fits its cells. */
static bool evm_is_sound(const evm_memory_t *m)
{
    for (evm_row_t row = 0; row < EVM_ROWS; row++) {
        const uint32_t seen = m->seen[row], most = seen * 255u / EVM_ZOOM;
        for (unsigned i = 0; i < EVM_INPUTS && m->count[row] != 0; i++) {
            if (seen == 0 || seen > EVM_MAX_SEEN || m->sums[row][i] > most) {
                return false;
            }
        }
    }
    return evm_rows_are_classes(m) && evm_regions_are_sound(m);
}
