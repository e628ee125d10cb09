"""One sheet of a result as words and tables, and loans to make it from."""

import numpy as np
import pandas as pd

from scorecard_kit.options.about import About
from scorecard_kit.render.formats import values_of
from scorecard_kit.report.build import build_document
from scorecard_kit.report.document import Answer, Paragraph
from scorecard_kit.report.inputs import Inputs
from scorecard_kit.report.template import template_with


def sheet(result, key, kind="validation", **about):
    inputs = Inputs.of(kind, result, template_with({"sheets": [key]}, "It"), About(**about))
    return build_document(inputs).sections[0]


def table(section, name):
    return values_of(next(each for each in section.tables if each.name == name))


def words(section):
    texts = [block.text for block in section.blocks if isinstance(block, Paragraph | Answer)]
    for each in section.tables:
        texts += [each.title, each.note, *(column.heading for column in each.columns)]
        texts += [value for row in values_of(each) for value in row if isinstance(value, str)]
    return "\n".join(texts)


def loans(seed, noise=2.0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"x": rng.integers(0, 4, 3000), "home": rng.choice(["own", "rent"], 3000)})
    log_odds = -0.5 - 0.7 * frame["x"] + 0.6 * (frame["home"] == "rent") + rng.normal(0, 1, 3000)
    return frame.assign(
        bad=(rng.random(3000) < 1 / (1 + np.exp(-log_odds))).astype(int),
        old=rng.normal(0, noise, 3000) - log_odds,
        w=rng.integers(1, 4, 3000),
    )
