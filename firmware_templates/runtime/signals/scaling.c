/* Scaling and clamping the inputs. */
#include "../platform.c"
#include "../scales.h"

#if EVM_ONE_SCALE
#define EVM_SCALE_LOW(scale) ((scale)->low)
#define EVM_SCALE_SPAN(scale) ((scale)->span)
#define EVM_SCALE_GAIN(scale) ((scale)->gain)
#define EVM_SCALE_SHIFT(scale) ((scale)->shift)
#else
#if EVM_WIDE_INPUTS
#define EVM_SCALE_LOW(scale) ((evm_input_t)EVM_FLASH_32((scale)->low))
#define EVM_SCALE_SPAN(scale) EVM_FLASH_32((scale)->span)
#else
#define EVM_SCALE_LOW(scale) ((evm_input_t)EVM_FLASH_16((scale)->low))
#define EVM_SCALE_SPAN(scale) EVM_FLASH_16((scale)->span)
#endif
#define EVM_SCALE_GAIN(scale) EVM_FLASH_16((scale)->gain)
#define EVM_SCALE_SHIFT(scale) EVM_FLASH_8((scale)->shift)
#endif

/* Fills the cells, and says whether an input was out of range by more than half its span. */
static EVM_SHARED bool evm_scale(const evm_input_t *x, evm_cell_t *cells)
{
    const evm_scale_t *scale = evm_scales;
    const evm_input_t *const end = x + EVM_COLUMNS;
    bool far_out = false;
    do {
        const evm_input_t value = *x++;
        const evm_input_t low = EVM_SCALE_LOW(scale);
        const evm_offset_t span = EVM_SCALE_SPAN(scale);
        evm_offset_t offset = (evm_offset_t)((evm_offset_t)value - (evm_offset_t)low);
        if (offset > span) { /* an input below `low` wraps to more than any span */
            const evm_offset_t edge = value < low ? 0 : span;
            if ((evm_offset_t)(value < low ? edge - offset : offset - edge) > span / 2) {
                far_out = true;
            }
            offset = edge;
        }
#if EVM_RAW
        *cells++ = (evm_cell_t)((evm_offset_t)low + offset);
#else
#if EVM_SHIFTED
        offset = (evm_offset_t)(offset >> EVM_SCALE_SHIFT(scale));
#endif
        *cells++ = (evm_cell_t)(((unsigned)offset * EVM_SCALE_GAIN(scale) + 128u) >> 8);
#endif
#if !EVM_ONE_SCALE
        scale++;
#endif
    } while (x != end);
    return far_out;
}
