"""The link from each finding to the table that shows its figures, as templates/wording/next_steps.toml declares it."""

from collections.abc import Sequence
from dataclasses import replace

from scorecard_kit.core.wording import catalogue, say
from scorecard_kit.report.document import Block, Link, Section, Table
from scorecard_kit.report.finding_identity import FindingIdentity
from scorecard_kit.report.template import Template

_NO_BINS = "?"


def with_evidence_links(sections: Sequence[Section], template: Template) -> list[Section]:
    """Which tables there are is known only once every section is built."""
    places = _Places(sections, template)

    def linked(block: Block) -> Block:
        if not isinstance(block, Table) or block.name != "findings" or not block.identities:
            return block
        at = block.position("evidence")
        rows = [
            (*row[:at], identity and places.link_of(identity), *row[at + 1 :])
            for row, identity in zip(block.rows, block.identities, strict=True)
        ]
        return replace(block, rows=rows)

    def with_links(section: Section) -> Section:
        blocks = list(map(linked, section.blocks))
        main = next((new for old, new in zip(section.blocks, blocks, strict=True) if old is section.main), None)
        return replace(section, blocks=blocks, main=main if isinstance(main, Table) else None)

    return list(map(with_links, sections))


class _Places:
    """A document's printed tables, by the key of their sheet."""

    def __init__(self, sections: Sequence[Section], template: Template) -> None:
        key_of = {words["name"]: key for key, words in template["sheet"].items()}
        self.sheets = {key_of[section.name]: section for section in sections if section.name in key_of}
        self.tables = {
            key: {table.name: table for table in section.tables if table.printed and table.rows}
            for key, section in self.sheets.items()
        }
        # A variable's first table has its name for a title.
        of_bins = reversed(self.tables.get("binning", {}).items())
        self.bins_of = {table.title: name for name, table in of_bins if table.title}
        self.segments: set[object] = {say("findings.segments")}
        for table in (table for section in sections for table in section.tables):
            if table.name.endswith("_by_segment") and any(column.key == "segment" for column in table.columns):
                self.segments |= {row[table.position("segment")] for row in table.rows}

    def link_of(self, finding: FindingIdentity) -> Link | None:
        """To the first place that is printed; or else to the first sheet that is there."""
        sample, group = finding.place or ("", "")
        by = "_by_segment" if group in self.segments else "_by_period"
        declared = catalogue().get(f"next_steps.{finding.check}_evidence", "")
        bins = self.bins_of.get(finding.variable, _NO_BINS)
        filled = declared.format(bins=bins, sample=sample, by=by if group else "")
        places = [place.partition(".")[::2] for place in filled.split()]
        present = [(sheet, table) for sheet, table in places if sheet in self.sheets]
        printed = [(sheet, table) for sheet, table in present if not table or table in self.tables[sheet]]
        # The Binning sheet says nothing of a variable that it lacks.
        sheets = [(sheet, "") for sheet, table in present if table != _NO_BINS or not finding.variable]
        if not printed and not sheets:
            return None
        sheet, table = (printed or sheets)[0]
        return Link(self.sheets[sheet].name, self.sheets[sheet].name, table)
