"""The report's settings, apart from it so that checking them does not import Matplotlib."""

from dataclasses import dataclass
from typing import Literal

from jaxfoil.output import Output

PAGE = "report.html"


@dataclass(frozen=True)
class ReportSettings:
    page: bool
    figures: Literal["pdf", "svg"] | None

    def wanted(self, output: Output) -> bool:
        return bool(self.figures) or (self.page and output.lacks(PAGE))
