"""Changing a regression's prior, and reading its results."""

import numpy as np
from msgspec.structs import replace

from bayesdesk.analysis.result import Result
from bayesdesk.analysis.scene import Scene
from bayesdesk.editing import check
from bayesdesk.kinds.regression.kind import Regression
from bayesdesk.output.json import result_json
from bayesdesk.project import paths
from bayesdesk.project.values import View

FLAT = {"family": "uniform"}


def found(analysis):
    kind = Regression(analysis)
    check(kind)
    return result_json(Result(kind))["results"][0]


def scene_of(analysis, **view):
    return Scene(Result(Regression(analysis)), View(**view))


def flat(analysis):
    return replace(analysis, priors=(Regression(analysis).presets()[1],))


def believing(analysis, name, belief):
    return paths.put(analysis, ("priors", 0, "beliefs", name), belief)


def column(analysis, name):
    return np.array([row.x[name] if name else row.y for row in analysis.data])
