"""The small parts that the launcher's windows are made of."""

import re
from collections.abc import Callable
from pathlib import Path

from PyQt5.QtCore import QSize, Qt, QUrl
from PyQt5.QtGui import QImage, QKeySequence, QTextDocument, QWheelEvent
from PyQt5.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QHBoxLayout,
    QLabel,
    QMessageBox,
    QPushButton,
    QShortcut,
    QTextBrowser,
    QVBoxLayout,
    QWidget,
)

WARNING_STYLE = "background: #FFE9B3; color: black; padding: 3px"
_FRAME = QSize(8, 40)


def plain_label(text: str = "", style: str = "") -> QLabel:
    """Whatever a user typed is shown as typed, never as markup."""
    label = QLabel()
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setWordWrap(True)
    label.setStyleSheet(style)
    label.setText(text)
    return label


def button(text: str, act: Callable[[], None], tip: str = "") -> QPushButton:
    made = QPushButton(text)
    made.setAutoDefault(False)
    made.setToolTip(tip)
    made.clicked.connect(lambda: act())
    on_enter(made, made.click)
    return made


def on_enter(widget: QWidget, act: Callable[[], object]) -> None:
    """While the widget has the focus."""
    for key in ("Return", "Enter"):
        QShortcut(QKeySequence(key), widget, act, context=Qt.ShortcutContext.WidgetShortcut)


def row(*widgets: QWidget | None) -> QHBoxLayout:
    """None is a gap that takes the spare width."""
    layout = QHBoxLayout()
    for widget in widgets:
        layout.addStretch() if widget is None else layout.addWidget(widget)
    return layout


def labelled(text: str, field: QWidget) -> tuple[QLabel, QWidget]:
    label = QLabel(text)
    label.setBuddy(field)
    label.setMinimumWidth(label.sizeHint().width() + 3)  # Qt measures too narrow when a letter is underlined.
    return label, field


def fit_to_screen(window: QWidget, width: int, height: int) -> None:
    """This size, or as much of it as the screen has room for."""
    window.resize((window.screen().availableSize() - _FRAME).boundedTo(QSize(width, height)))  # type: ignore[union-attr]


def show_focus(window: QWidget) -> None:
    """Qt marks the list or box that has the focus only once Tab has been pressed."""
    window.setAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)


def run_dialog(dialog: QDialog) -> bool:
    """Whether it was accepted.

    After a bare `exec_`, Python's garbage collector may delete the dialog while Qt is sending it events, which crashes.
    """
    show_focus(dialog)
    accepted = bool(dialog.exec_())
    dialog.deleteLater()
    return accepted


def tell(parent: QWidget, text: str) -> None:
    box = QMessageBox(QMessageBox.Information, "Fairlab", text, QMessageBox.Ok, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    run_dialog(box)


def confirm(parent: QWidget, text: str, yes: str) -> bool:
    """Enter and Escape both cancel."""
    box = QMessageBox(QMessageBox.Warning, "Fairlab", text, QMessageBox.Cancel, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    agree = box.addButton(yes, QMessageBox.DestructiveRole)
    box.setDefaultButton(QMessageBox.Cancel)
    run_dialog(box)
    return box.clickedButton() is agree


class TextPage(QTextBrowser):
    """Qt may round a full-width table up by a pixel, which is not worth a scroll bar."""

    def __init__(self) -> None:
        super().__init__()
        self.horizontalScrollBar().rangeChanged.connect(self._offer_bar)  # type: ignore[union-attr]

    def _offer_bar(self, _: int, hidden_pixels: int) -> None:
        policy = Qt.ScrollBarPolicy
        self.setHorizontalScrollBarPolicy(policy.ScrollBarAsNeeded if hidden_pixels > 2 else policy.ScrollBarAlwaysOff)


def show_page(parent: QWidget, title: str, page: Path) -> None:
    """One of our own HTML pages. A booth may have no browser."""
    dialog, browser, buttons = QDialog(parent), TextPage(), QDialogButtonBox(QDialogButtonBox.Close)
    dialog.setWindowTitle(title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    fit_to_screen(dialog, 1000, 900)
    room = dialog.width() - 80
    html = page.read_text(encoding="utf-8")
    browser.setHtml(re.sub(r'(?<= width=")\d+', lambda width: str(min(int(width[0]), room)), html))
    _smooth_pictures(browser.document(), dialog.devicePixelRatioF())  # type: ignore[arg-type]
    buttons.rejected.connect(dialog.reject)
    column = QVBoxLayout(dialog)
    column.addWidget(browser)
    column.addWidget(buttons)
    dialog.open()


def _smooth_pictures(document: QTextDocument, pixel_ratio: float) -> None:
    """Qt would shrink them by dropping pixels, which breaks up their lettering."""
    kind = QTextDocument.ResourceType.ImageResource
    for picture in (each.toImageFormat() for each in document.allFormats() if each.isImageFormat()):
        name, width = QUrl(picture.name()), round(picture.width() * pixel_ratio)
        image = QImage(document.resource(kind, name))
        document.addResource(kind, name, image.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation))


class SteadyChoice(QComboBox):
    def wheelEvent(self, event: QWheelEvent | None) -> None:
        """Scrolling a form must not change a choice that passes under the mouse."""
        if event:
            event.ignore()
