"""Everything that the window shows of some data, as one self-contained page."""

import base64
import pkgutil
from datetime import date
from importlib.metadata import version
from pathlib import Path

from analysis.markup import TEMPLATES, blocks, png
from analysis.page import Page, Plot, Section, Table, Text, marked
from analysis.pages.models import METHODS
from analysis.results import Analysis
from analysis.tabs import TABS, Tab
from conditions.errors import UserError
from experiment.files import check_output, replacing

MOST_ROWS = 5000
PICTURE_SCALE = 1.5


def write_report(analysis: Analysis, path: Path) -> None:
    request = analysis.request
    check_output(path, request.path, *request.model_files)
    mark, _ = analysis.mark, analysis.models  # Data or a model that cannot be read end the report here.
    tabs = [
        (tab.title, blocks(marked(_page(analysis, tab), mark), _embedded, MOST_ROWS)) for tab in TABS if tab.in_report
    ]
    choices = [
        *(
            f"{ours} from column {theirs}" if theirs else f"{ours} left out"
            for ours, theirs in request.table.columns.items()
        ),
        *(f"{ours} always {value}" for ours, value in request.table.constants.items()),
        *(f"{value} as no value" for value in request.table.missing),
        *(f"the model in {file.name}" for file in request.model_files),
    ]
    about = f"Written by Fairlab {version('fairlab')} on {date.today()}. Fitted by {METHODS[request.method]}."
    html = TEMPLATES.get_template("report.html").render(
        title=f"Results: {request.path.resolve().name}",
        mark=mark,
        about=about + (f" With {'; '.join(choices)}." if choices else ""),
        tabs=tabs,
    )
    with replacing(path) as draft:
        draft.write_text(html.lstrip(), encoding="utf-8")


def _page(analysis: Analysis, tab: Tab) -> Page:
    action = tab.actions[0]
    defaults = {field.name: field.default for field in action.fields}
    try:
        page = pkgutil.resolve_name(action.page)(analysis, analysis.progress, **defaults)
    except UserError as error:
        return [Section("Left out of this report", [Text(str(error), "warning")])]
    return [
        Section(section.title, [item for item in section.items if not isinstance(item, Table) or item.shown])
        for section in page
    ]


def _embedded(item: Table | Plot) -> str:
    return (
        "data:image/png;base64," + base64.b64encode(png(item, PICTURE_SCALE)).decode() if isinstance(item, Plot) else ""
    )
