"""The settings that both experiments share. Each is declared once, with its default, limits and meaning."""

import hashlib
import string
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from conditions.columns import TaskName

DESIGN_FORMAT = 1
RESPONSE_KEYS = (*string.ascii_lowercase, *string.digits, "left", "right", "up", "down")


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, allow_inf_nan=False, defer_build=True)


def setting(default: Any, meaning: str, **limits: Any) -> Any:
    return Field(default, description=meaning, **limits)


def seconds(default: float, meaning: str) -> Any:
    # The ceiling catches milliseconds typed where seconds belong.
    return setting(default, meaning, ge=0, le=60)


def _response_key(name: str) -> str:
    key = name.strip().lower()
    if key not in RESPONSE_KEYS:
        raise ValueError("expected one letter, one digit, or left, right, up or down")
    return key


def distinct(items: list[Any]) -> list[Any]:
    if len(set(items)) < len(items):
        raise ValueError("expected each entry to differ from the others")
    return items


Key = Annotated[str, AfterValidator(_response_key)]


class Timing(Settings):
    min_rt_s: float

    def check_deadline(self, deadline_s: float) -> None:
        if 0 < deadline_s <= self.min_rt_s:
            raise ValueError(f"deadline_s ({deadline_s}) leaves no time to answer. Make it longer than min_rt_s")


class Money(Settings):
    format: str = setting("${amount}", "How money is written, such as {amount} €.", pattern=r"\{amount\}")
    decimal_mark: Literal[".", ","] = setting(".", "The decimal mark on screen.")

    def text(self, cents: int) -> str:
        return self.format.replace("{amount}", f"{cents // 100}{self.decimal_mark}{cents % 100:02d}")


class Payment(Settings):
    fee: float = setting(0.0, "What everyone is paid for taking part, in the currency.", ge=0)
    bonus_rate: float = setting(
        0.0, "The part of the task's earnings that is really paid: 0.01 is 1%, and 0 is no bonus.", ge=0, le=1
    )
    bonus_limit: float = setting(0.0, "The largest bonus, in the currency. 0 sets no limit.", ge=0)


class Display(Settings):
    photodiode: bool = setting(False, "Draw a square at the top left, white while a trial waits for its choice.")
    font: str = setting("DejaVu Sans", "The font. For Chinese or Japanese, name an installed font that has them.")
    writing: Literal["LTR", "RTL", "Arabic"] = setting("LTR", "How the texts are written: LTR, RTL or Arabic.")


class Ethics(Settings):
    consent: Literal["screen", "paper"] = setting(
        "screen", "Ask for consent on the screen, or have it signed on paper."
    )


class Sample(Settings):
    planned: int = setting(100, "How many people the study aims for. Changing it makes no new design version.", ge=1)


class Check(Settings):
    """A question of the comprehension check."""

    question: str
    options: list[str] = Field(min_length=2, max_length=5)
    correct: int = Field(ge=1)
    reminder: str

    @model_validator(mode="after")
    def _correct_is_an_option(self) -> Self:
        if self.correct > len(self.options):
            raise ValueError(f"correct is {self.correct}. Give the number of an option, 1 to {len(self.options)}")
        return self


class BaseDesign(Settings):
    task_name: ClassVar[TaskName]
    conditions: ClassVar[tuple[str, str]]

    format: Literal[1] = setting(DESIGN_FORMAT, "The version of this file's format. Leave it as it is.")
    preset: str = Field(description="The published experiment that this design started from. Leave it as it is.")

    @property
    def version(self) -> str:
        """A fingerprint of all that a participant meets. The v keeps a spreadsheet from reading it as a number."""
        return "v" + hashlib.sha256(self.model_dump_json(exclude={"sample"}).encode()).hexdigest()[:8]

    def blanks(self) -> Mapping[str, object]:
        """What any text of this design may name in braces."""
        raise NotImplementedError
