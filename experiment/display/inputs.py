"""What the person does in the window. Only presses made while it has the focus get through."""

import time
from typing import Any

from pyglet.event import EVENT_HANDLED
from pyglet.window import key as keys

from conditions.errors import UserError
from experiment.display.keyboard import REMEDY, Keyboard, Press

_UNHEARD_LIMIT = 5
BACKSPACE, DONE = "\b", "\r"

Point = tuple[float, float]
"""In screen heights from the centre."""


class Inputs:
    """Its `on_` methods are pyglet's handlers. They keep events from PsychoPy, which would only pile them up."""

    def __init__(self, handle: Any, keyboard: Keyboard) -> None:
        self._handle, self._keyboard = handle, keyboard
        self._focused_since_s: float | None = None
        self._polled_s = time.perf_counter()
        self._unheard = 0
        self.pause_reason: str | None = None
        self.typed: list[str] = []
        self._pressed_at: Point | None = None
        self.drags: list[tuple[Point, Point]] = []
        """Where the mouse's button went down, and where the mouse then was. For a click, the two are the same."""
        self.uncovered = False
        """Another window has been over ours, and may have wiped it."""
        handle.push_handlers(self)

    def poll(self) -> list[Press]:
        # The keyboard first: by the time a press is here, so is the change of focus that came before it.
        presses = self._keyboard.presses()
        self._handle.dispatch_events()
        self._polled_s = time.perf_counter()
        if presses:
            self._unheard = 0
        elif self._unheard >= _UNHEARD_LIMIT:
            self._unheard = 0
            raise UserError(
                "The window hears keys that the precise keyboard (psychtoolbox) does not. If the keyboard was "
                f"plugged in after the start, just resume. If not: {REMEDY}"
            )
        ours = [
            press for press in presses if self._focused_since_s is not None and press.time_s >= self._focused_since_s
        ]
        if any(press.key == "escape" for press in ours):
            self.pause_reason = "escape"
        return ours

    def _has_focus(self, since_s: float) -> bool:
        if self._focused_since_s is None:
            self._focused_since_s = since_s
        return EVENT_HANDLED

    def on_activate(self) -> bool:
        return self._has_focus(time.perf_counter())

    def on_deactivate(self) -> bool:
        self._focused_since_s = None
        self.pause_reason = self.pause_reason or "focus lost"
        return EVENT_HANDLED

    def on_expose(self) -> bool:
        self.uncovered = True
        return EVENT_HANDLED

    def on_close(self) -> bool:
        self.pause_reason = "escape"
        return EVENT_HANDLED

    def on_key_press(self, symbol: int, modifiers: int) -> bool:
        self._unheard += 1
        if symbol in (keys.RETURN, keys.NUM_ENTER):
            self.typed.append("\n" if modifiers & keys.MOD_SHIFT else DONE)
        # A window that was born with the focus is never told so, but a key that reaches it is proof.
        return self._has_focus(self._polled_s - 0.05)

    def on_text(self, text: str) -> bool:
        self.typed += [character for character in text if character >= " " and character != "\x7f"]
        return EVENT_HANDLED

    def on_text_motion(self, motion: int) -> bool:
        if motion == keys.MOTION_BACKSPACE:
            self.typed.append(BACKSPACE)
        return EVENT_HANDLED

    def on_mouse_press(self, x: int, y: int, *_: int) -> bool:
        self._pressed_at = self._point(x, y)
        return self.on_mouse_drag(x, y)

    def on_mouse_drag(self, x: int, y: int, *_: int) -> bool:
        if self._pressed_at:
            self.drags.append((self._pressed_at, self._point(x, y)))
        return EVENT_HANDLED

    def _point(self, x_px: int, y_px: int) -> Point:
        width, height = self._handle.get_size()
        return (x_px - width / 2) / height, y_px / height - 0.5
