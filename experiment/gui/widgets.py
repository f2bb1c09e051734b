"""The small parts that the launcher's windows are made of."""

from collections.abc import Callable, Mapping
from pathlib import Path

from PyQt5.QtCore import QSize, Qt, QUrl
from PyQt5.QtGui import QImage, QTextDocument, QWheelEvent
from PyQt5.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QMessageBox,
    QPushButton,
    QTextBrowser,
    QVBoxLayout,
    QWidget,
)

from conditions.errors import UserError

WARNING_STYLE = "background: #FFE9B3; color: black; padding: 3px"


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
    return made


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


def run_dialog(dialog: QDialog) -> bool:
    """Whether it was accepted.

    After a bare `exec_`, Python's garbage collector may delete the dialog while Qt is sending it events, which crashes.
    """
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


def show_page(parent: QWidget, title: str, page: Path) -> None:
    """One of our own HTML pages. A booth may have no browser."""
    dialog, browser, buttons = QDialog(parent), QTextBrowser(), QDialogButtonBox(QDialogButtonBox.Close)
    dialog.setWindowTitle(title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    browser.setHtml(page.read_text(encoding="utf-8"))
    _smooth_pictures(browser.document(), dialog.devicePixelRatioF())  # type: ignore[arg-type]
    buttons.rejected.connect(dialog.reject)
    column = QVBoxLayout(dialog)
    column.addWidget(browser)
    column.addWidget(buttons)
    dialog.resize((dialog.screen().availableSize() * 0.9).boundedTo(QSize(1000, 900)))  # type: ignore[union-attr]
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


class PathField(QLineEdit):
    """A path to type, or to pick in the system's own dialog."""

    def __init__(self, start: Path | str, exists: bool) -> None:
        super().__init__(str(start))
        self._exists, self.browse = exists, button("&Browse…", self._browse)
        self.selectAll()  # So that a pasted path replaces the suggestion.

    def path(self) -> Path:
        path = Path(self.text().strip().strip('"')).expanduser()  # Windows copies paths with quotes.
        if not path.is_absolute():
            raise UserError("Give the whole path, or choose it with Browse.")
        return path

    def _browse(self) -> None:
        if self._exists:
            name = QFileDialog.getExistingDirectory(self, "Choose the folder", self.text())
        else:
            name, _ = QFileDialog.getSaveFileName(self, "Choose a place and a name", self.text())
        if name:
            self.setText(str(Path(name)))


class FormDialog(QDialog):
    """A few fields and one action. A mistake is shown in place, so that nothing typed is lost."""

    def __init__(
        self, parent: QWidget, title: str, intro: str, fields: Mapping[str, QWidget], ok: str, act: Callable[[], object]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setMinimumWidth(520)
        self.fields, self._act = fields, act
        self.mistake = plain_label(style=WARNING_STYLE)
        self.mistake.hide()
        self.buttons = QDialogButtonBox(QDialogButtonBox.Ok | QDialogButtonBox.Cancel)
        self.buttons.button(QDialogButtonBox.Ok).setText(ok)  # type: ignore[union-attr]
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        form = QFormLayout(self)
        form.addRow(plain_label(intro))
        for label, field in fields.items():
            name, _ = labelled("" if isinstance(field, QCheckBox) else label, field)
            form.addRow(name, row(field, field.browse) if isinstance(field, PathField) else row(field))
        form.addRow(self.mistake)
        form.addRow(self.buttons)

    def run(self) -> None:
        run_dialog(self)

    def accept(self) -> None:
        try:
            self._act()
        except UserError as error:
            self.mistake.setText(str(error))
            self.mistake.show()
            self.adjustSize()
        else:
            super().accept()
