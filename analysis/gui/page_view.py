"""One tab: its inputs, and the page that they gave."""

import html
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PyQt5.QtCore import QSize, Qt, QUrl, pyqtSignal
from PyQt5.QtGui import QImage, QKeySequence, QResizeEvent, QTextDocument, QTextOption
from PyQt5.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFileDialog,
    QHBoxLayout,
    QLayout,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QShortcut,
    QSpinBox,
    QTextBrowser,
    QVBoxLayout,
    QWidget,
)

from analysis.shown import Savable, ShownPage
from analysis.tabs import Action, Field, FieldValue, Tab
from experiment.gui.widgets import labelled

MARGIN = 12


class PageBrowser(QTextBrowser):
    """Shows a page, with its figures no wider than the window."""

    save_asked = pyqtSignal(ShownPage, Savable)

    def __init__(self) -> None:
        super().__init__()
        self.page: ShownPage | None = None
        self.setOpenLinks(False)
        self.setWordWrapMode(QTextOption.WrapMode.WordWrap)  # A narrow table must never break a number in two.
        self.setStyleSheet("QTextBrowser { background: white; color: black }")
        self.document().setDocumentMargin(MARGIN)  # type: ignore[union-attr]
        self.anchorClicked.connect(self._save)

    def say(self, message: str) -> None:
        self.page = None
        self.setHtml(f"<p style='white-space: pre-wrap; font-size: large'>{html.escape(message)}</p>")

    def show_page(self, page: ShownPage) -> None:
        self.page = page
        self._fit_figures()
        self.setHtml(page.html)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        self._fit_figures()
        super().resizeEvent(event)

    def _fit_figures(self) -> None:
        ratio = self.devicePixelRatioF()
        room = round((self.width() - self.verticalScrollBar().sizeHint().width() - 3 * MARGIN) * ratio)  # type: ignore[union-attr]
        for name, item in self.page.items.items() if self.page else ():
            if item.png:
                image = QImage.fromData(item.png)
                if image.width() > room:
                    image = image.scaledToWidth(room, Qt.TransformationMode.SmoothTransformation)
                image.setDevicePixelRatio(ratio)
                self.document().addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), image)  # type: ignore[union-attr]

    def _save(self, link: QUrl) -> None:
        if self.page:
            self.save_asked.emit(self.page, self.page.items[link.toString()])


class Inputs(QScrollArea):
    """Rows of inputs that scroll on a small screen, rather than push the window off it."""

    def __init__(self, rows: Sequence[QLayout]) -> None:
        super().__init__()
        holder = QWidget()
        column = QVBoxLayout(holder)
        column.setContentsMargins(0, 0, 0, 0)
        for row in rows:
            column.addLayout(row)
        self.setWidget(holder)
        holder.setAutoFillBackground(False)
        self.viewport().setAutoFillBackground(False)  # type: ignore[union-attr]
        self.setWidgetResizable(True)
        self.setFrameShape(QScrollArea.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.horizontalScrollBar().rangeChanged.connect(self.updateGeometry)  # type: ignore[union-attr]

    def sizeHint(self) -> QSize:
        bar = self.horizontalScrollBar()
        return self.widget().sizeHint() + QSize(0, bar.sizeHint().height() if bar.maximum() else 0)  # type: ignore[union-attr]

    def minimumSizeHint(self) -> QSize:
        return QSize(0, min(self.sizeHint().height(), 80))


class FileButton(QPushButton):
    """An optional file: cancelling the dialog clears it."""

    changed = pyqtSignal()

    def __init__(self) -> None:
        super().__init__("None…")
        self.path: Path | None = None
        self.clicked.connect(self._choose)

    def _choose(self) -> None:
        name, _ = QFileDialog.getOpenFileName(self)
        self.path = Path(name) if name else None
        self.setText(self.path.name[:24].replace("&", "&&") if self.path else "None…")
        self.changed.emit()


class TabView(QWidget):
    asked = pyqtSignal(Action, dict)

    def __init__(self, tab: Tab) -> None:
        super().__init__()
        self.tab = tab
        self.browser = PageBrowser()
        self.browser.setAccessibleName(tab.title)
        self.is_current = False
        """Whether the page answers the window's request, or is on its way."""
        self.is_waiting = False
        self._values: dict[tuple[Action | None, str], Callable[[], FieldValue]] = {}
        self._model_boxes: dict[QComboBox, Field] = {}
        rows = [self._row(tab.fields)] if tab.fields else []
        rows += [self._row(action.fields, action) for action in tab.actions if action.fields or action.button]
        column = QVBoxLayout(self)
        column.setContentsMargins(4, 4, 4, 4)
        if rows:
            column.addWidget(Inputs(rows))
        column.addWidget(self.browser, 1)

    def offer_models(self, names: tuple[str, ...]) -> None:
        for box, field in self._model_boxes.items():
            offer(box, {name: name for name in (*field.choices, *names)}, box.currentData() or field.default)

    def wait(self, doing: str) -> None:
        self.is_waiting = True
        self.browser.say(doing)

    def answer(self, result: ShownPage | str) -> None:
        self.is_waiting = False
        self.browser.say(result) if isinstance(result, str) else self.browser.show_page(result)

    def start(self) -> None:
        """Ask for the page, unless that waits for a button."""
        self.is_current = True
        if self.tab.actions[0].button:
            self.answer(self.tab.hint)
        else:
            self._ask(self.tab.actions[0])

    def _ask(self, action: Action) -> None:
        values = {name: value() for (owner, name), value in self._values.items() if owner in (None, action)}
        self.asked.emit(action, values)

    def _row(self, fields: tuple[Field, ...], action: Action | None = None) -> QHBoxLayout:
        row = QHBoxLayout()
        for field in fields:
            widget, self._values[action, field.name] = self._input(
                field, lambda: self._ask(action) if action and not action.button else None
            )
            for part in [widget] if isinstance(widget, QCheckBox) else labelled(field.label, widget):
                row.addWidget(part)
            if action and action.button:
                _on_enter(widget, partial(self._ask, action))
        if action and action.button:
            button = QPushButton(action.button)
            button.clicked.connect(lambda: self._ask(action))
            button.setAutoDefault(True)  # Enter presses it while it has the focus.
            row.addWidget(button)
        row.addStretch()
        return row

    def _input(self, field: Field, changed: Callable[[], None]) -> tuple[QWidget, Callable[[], FieldValue]]:
        if field.default is None:
            file = FileButton()
            file.changed.connect(changed)
            return file, lambda: file.path
        if isinstance(field.default, bool):
            check = QCheckBox(field.label)
            check.setChecked(field.default)
            check.clicked.connect(changed)
            return check, check.isChecked
        if isinstance(field.default, int):
            number = QSpinBox()
            number.setRange(field.low, field.high)
            number.setValue(field.default)
            number.editingFinished.connect(changed)
            return number, number.value
        if field.choices or field.models:
            box = QComboBox()
            offer(box, {name: name for name in field.choices}, field.default)
            if field.models:
                self._model_boxes[box] = field
            box.activated.connect(changed)
            return box, box.currentText
        line = QLineEdit(field.default)
        line.setPlaceholderText(field.hint)
        line.setMinimumWidth(line.fontMetrics().horizontalAdvance(field.hint) + 16)
        line.editingFinished.connect(changed)
        return line, line.text


def _on_enter(widget: QWidget, act: Callable[[], None]) -> None:
    for key in ("Return", "Enter"):
        QShortcut(QKeySequence(key), widget, act, context=Qt.ShortcutContext.WidgetShortcut)


def offer(box: QComboBox, choices: dict[str, str | None], chosen: object = None) -> None:
    """Fill a box with labels and their values, and choose `chosen` or else the first."""
    box.clear()
    box.setSizeAdjustPolicy(QComboBox.AdjustToContents)
    for label, value in choices.items():
        box.addItem(label, value)
    box.setCurrentIndex(max(box.findData(chosen), 0))
