"""The report's settings, apart from it so that checking them does not import Matplotlib."""

from dataclasses import dataclass
from typing import Literal

from jaxfoil.output import Output

PAGE = "report.html"


@dataclass(frozen=True)
class ReportSettings:
    page: bool
    figures: Literal["pdf", "svg"] | None

    def still_needed(self, output: Output) -> ReportSettings | None:
        """What the folder lacks. A page that is there is not drawn again."""
        page = self.page and output.lacks(PAGE)
        return ReportSettings(page, self.figures) if page or self.figures else None
