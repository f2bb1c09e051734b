"""Says which of a foreign table's columns is which: the window's --column, --constant, --missing and --preset."""

from dataclasses import replace

from PyQt5.QtCore import Qt
from PyQt5.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QGridLayout,
    QLabel,
    QLineEdit,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from analysis.gui.fields import offer
from analysis.request import TableOptions
from conditions.columns import TRIAL_COLUMNS, Column
from experiment.gui.widgets import SteadyChoice, fit_to_screen, labelled, plain_label, show_focus

_NEEDED = (
    "A table needs participant, and either stimulus and action or offer and reject. The rest may be absent: "
    "the Models tab says which models need more."
)


def _groups() -> dict[str, list[Column]]:
    rewards, ultimatum = ({column.name: column for column in columns} for columns in TRIAL_COLUMNS.values())
    first = ("participant", "condition", "phase", "block", "trial", "rt_s")
    return {
        "Both tasks": [rewards[name] for name in first],
        "Shared rewards": [rewards[name] for name in rewards if name not in (*first, *ultimatum)],
        "Ultimatum Game": [ultimatum[name] for name in ultimatum if name not in rewards],
        "Seldom needed": [rewards[name] for name in rewards if name in ultimatum and name not in first],
    }


class ColumnsDialog(QDialog):
    def __init__(self, parent: QWidget, options: TableOptions, theirs: list[str], presets: list[str]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Columns")
        self._options = options
        self.sources: dict[str, QComboBox] = {}
        self.constants: dict[str, QLineEdit] = {}
        scroll = QScrollArea()
        scroll.setWidgetResizable(True)
        scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroll.setWidget(self._grid(theirs))
        self.missing = QLineEdit(" ".join(options.missing))
        self.missing.setPlaceholderText("With spaces between them, as in -1 999")
        self.preset = QComboBox()
        offer(self.preset, {"As the table says or implies": None} | {name: name for name in presets}, options.preset)
        form = QFormLayout()
        form.addRow("Values that mean &no value", self.missing)
        form.addRow("&Preset, for priors and baseline", self.preset)
        buttons = QDialogButtonBox(QDialogButtonBox.Ok | QDialogButtonBox.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        column = QVBoxLayout(self)
        column.addWidget(plain_label(_NEEDED))
        column.addWidget(scroll)
        column.addLayout(form)
        column.addWidget(buttons)
        self.sources["participant"].setFocus()
        show_focus(self)
        fit_to_screen(self, 980, 800)

    def options(self) -> TableOptions:
        constants = {name: line.text().strip() for name, line in self.constants.items() if line.text().strip()}
        columns = {name: box.currentData() for name, box in self.sources.items() if box.currentData() is not None}
        missing = tuple(self.missing.text().split())
        return replace(
            self._options, columns=columns, constants=constants, missing=missing, preset=self.preset.currentData()
        )

    def _grid(self, theirs: list[str]) -> QWidget:
        holder = QWidget()
        grid = QGridLayout(holder)
        grid.setColumnStretch(3, 1)
        for title, columns in _groups().items():
            row = grid.rowCount()
            for place, heading in enumerate((title, "Read from", "Or always")):
                grid.addWidget(QLabel(f"<b>{heading}</b>"), row, place)
            for column in columns:
                source = self.sources[column.name] = SteadyChoice()
                choices = {"(same name, if any)": None, "(leave out)": ""} | {name: name for name in theirs}
                offer(source, choices, self._options.columns.get(column.name))
                source.setMaximumWidth(200)
                constant = self.constants[column.name] = QLineEdit(self._options.constants.get(column.name, ""))
                constant.setFixedWidth(80)
                meaning = QLabel(column.meaning)
                meaning.setWordWrap(True)
                row = grid.rowCount()
                for place, widget in enumerate((*labelled(column.name, source), constant, meaning)):
                    grid.addWidget(widget, row, place)
        return holder
