"""The PC's end of the serial link. docs/protocol.md gives the bytes.

Each layer uses the one before it: `ports` and `line` move bytes, `frames` checks them, `channel`
gets each request carried out once, `device` knows the requests, `lockstep` keeps the emulator
beside the board, and the rest are the commands and what they need.

In those, `port` is a port's name, a board from `connect`, or None for the one board on USB. `name`
is the model's name in the sketch, needed only if the sketch has two of the same shape.
"""
