/* Flash that is erased by sectors. Each save is a whole copy in the next free slot. The slots lie
 * in two banks or more, and the bank that holds the newest copy is never the one erased. */
#include "../crc.c"
#include "progress.c"
#if EVM_DRIVER_ESP8266
#include "drivers/esp8266.c"
#endif
#if EVM_DRIVER_RP2040
#include "drivers/rp2040.c"
#endif
#if EVM_DRIVER_MBED
#include "drivers/mbed.c"
#endif
#if EVM_DRIVER_FILE
#include "drivers/file.c"
#endif
#if EVM_DRIVER_OWN
#include "drivers/own.c"
#endif

#define EVM_SLOTS (EVM_STORE_BANKS * EVM_STORE_SLOTS)

/* A slot is the memory, a seal of two words (a serial number from 1, and a CRC), and 0xFF. */
#define EVM_SEAL_BYTES 8u

static struct {
    uint32_t serial; /* of the newest copy; 0 if there is none */
    uint32_t slot;
} evm_newest;

static uint32_t evm_slot_address(uint32_t slot)
{
    const uint32_t bank = slot / EVM_STORE_SLOTS, place = slot - bank * EVM_STORE_SLOTS;
    return EVM_STORE_START + bank * EVM_STORE_BANK + place * EVM_STORE_SLOT;
}

static bool evm_opens_bank(uint32_t slot)
{
    return (evm_slot_address(slot) - EVM_STORE_START) % EVM_STORE_BANK == 0;
}

static uint32_t evm_slot_crc(uint32_t serial, const uint8_t *memory)
{
    uint32_t crc = EVM_STORE_STAMP ^ serial;
    for (size_t at = 0; at < sizeof(evm_memory_t); at++) {
        crc = evm_crc32(crc, memory[at]);
    }
    return crc;
}

/* Whether flash holds these bytes, or for NULL is blank. */
static bool evm_flash_holds(uint32_t address, const uint8_t *bytes, uint32_t size)
{
    for (uint32_t at = 0; at < size; at += 4) {
        const uint32_t word = evm_flash_read(address + at);
        for (uint32_t i = 0; i < 4; i++) {
            if ((uint8_t)(word >> 8 * i) != (bytes == NULL ? 0xFF : bytes[at + i])) {
                return false;
            }
        }
    }
    return true;
}

/* Reads a slot, and returns its serial number, or 0 unless it is sound and newer than `least`. */
static uint32_t evm_load_slot(uint32_t slot, uint32_t least, uint8_t *memory)
{
    const uint32_t address = evm_slot_address(slot);
    const uint32_t seal = address + (uint32_t)sizeof(evm_memory_t);
    const uint32_t serial = evm_flash_read(seal);
    if (serial <= least || serial == UINT32_MAX) {
        return 0;
    }
    for (uint32_t at = 0; at < sizeof(evm_memory_t); at += 4) {
        const uint32_t word = evm_flash_read(address + at);
        for (uint32_t i = 0; i < 4; i++) {
            memory[at + i] = (uint8_t)(word >> 8 * i);
        }
    }
    return evm_flash_read(seal + 4) == evm_slot_crc(serial, memory) ? serial : 0;
}

static bool evm_load(uint8_t *memory)
{
    evm_newest.serial = 0;
    evm_newest.slot = EVM_SLOTS - 1;
    for (uint32_t slot = EVM_SLOTS; slot-- != 0;) {
        const uint32_t serial = evm_load_slot(slot, evm_newest.serial, memory);
        if (serial != 0) {
            evm_newest.serial = serial;
            evm_newest.slot = slot;
        }
    }
    return evm_newest.serial != 0 && evm_load_slot(evm_newest.slot, 0, memory) != 0;
}

/* Passes over slots that a cut has spoiled, and erases a bank on entering it. */
static uint32_t evm_clear_slot(void)
{
    uint32_t slot = evm_newest.slot;
    do {
        slot = (slot + 1) % EVM_SLOTS;
    } while (!evm_opens_bank(slot)
             && !evm_flash_holds(evm_slot_address(slot), NULL, EVM_STORE_SLOT));
    if (evm_opens_bank(slot)) {
        for (uint32_t at = 0; at < EVM_STORE_BANK; at += EVM_STORE_SECTOR) {
            evm_flash_erase(evm_slot_address(slot) + at);
        }
    }
    return slot;
}

static bool evm_program_slot(uint32_t address, const uint8_t *memory, const uint32_t *seal)
{
    uint32_t words[EVM_STORE_CHUNK / 4];
    uint8_t *chunk = (uint8_t *)words;
    for (uint32_t done = 0; done < EVM_STORE_SLOT; done += EVM_STORE_CHUNK) {
        for (size_t i = 0; i < EVM_STORE_CHUNK; i++) {
            const size_t at = (size_t)done + i, past = at - sizeof(evm_memory_t);
            chunk[i] = at < sizeof(evm_memory_t) ? memory[at]
                : past < EVM_SEAL_BYTES          ? ((const uint8_t *)seal)[past]
                                                 : 0xFF;
        }
        evm_flash_program(address + done, words, EVM_STORE_CHUNK);
        if (!evm_flash_holds(address + done, chunk, EVM_STORE_CHUNK)) {
            return false;
        }
    }
    return true;
}

/* The chip halts while its flash is written, so a save is done in one go. */
static bool evm_advance(const uint8_t *memory)
{
    evm_save.phase = EVM_IDLE;
    if (evm_newest.serial != 0
        && evm_flash_holds(evm_slot_address(evm_newest.slot), memory, sizeof(evm_memory_t))) {
        return false;
    }
    const uint32_t serial = evm_newest.serial + 1, seal[] = {serial, evm_slot_crc(serial, memory)};
    const uint32_t slot = evm_clear_slot();
    evm_save.wear++;
    if (evm_program_slot(evm_slot_address(slot), memory, seal)) {
        evm_newest.serial = serial;
        evm_newest.slot = slot;
    } else {
        evm_save.phase = EVM_FAILED;
    }
    return true;
}
