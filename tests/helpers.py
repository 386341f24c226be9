"""Building analyses as a project file would state them, and reading their results."""

import json

import msgspec

from bayesdesk import kinds
from bayesdesk.analysis.result import Result
from bayesdesk.editing import check
from bayesdesk.errors import InputError
from bayesdesk.output.json import plain_number, result_json
from bayesdesk.project import file


def project_text(*analyses):
    return json.dumps({"format": "bayesdesk", "version": 1, "analyses": analyses})


def proportion(belief, *rows, **more):
    """An analysis with one prior; each row is (events, n)."""
    return {
        "kind": "proportion",
        "priors": [{"name": "Prior", "beliefs": {"proportion": belief}}],
        "data": [{"events": events, "n": n} for events, n in rows],
    } | more


def beta(a, b, **more):
    return {"family": "beta", "a": a, "b": b} | more


def logit_normal(mu, sigma, **more):
    return {"family": "logit_normal", "mu": mu, "sigma": sigma} | more


def point(value, **more):
    return {"family": "point", "value": value} | more


def mixture(*components, **more):
    return {"family": "mixture", "components": list(components)} | more


def parsed(analysis):
    return file.decode(project_text(analysis).encode(), kinds.TYPES).project.analyses[0]


def is_valid(analysis):
    try:
        check(kinds.kind_of(analysis))
    except InputError:
        return False
    return True


def result_of(analysis):
    kind = kinds.kind_of(parsed(analysis))
    check(kind)
    result = Result(kind)
    for problem in filter(None, map(result.problem, range(len(result.priors)))):
        raise problem
    return result


def output(analysis):
    """What `run --json` prints for this analysis."""
    return json.loads(msgspec.json.encode(result_json(result_of(analysis)), enc_hook=plain_number))


def look_up(tree, path):
    for key in path.split("."):
        tree = tree[int(key)] if isinstance(tree, list) else tree[key]
    return tree


def by_default(kind, *rows, **more):
    """An analysis with these rows, under the kind's default prior. `beliefs` replaces some of it;
    one that is None is left out."""
    stated = {"kind": kind, "priors": [], "data": rows} | more
    changes = stated.pop("beliefs", {})
    default = msgspec.to_builtins(kinds.kind_of(parsed(stated)).presets()[0])
    beliefs = {name: each for name, each in (default["beliefs"] | changes).items() if each}
    return stated | {"priors": [default | {"beliefs": beliefs}]}


def posterior_of(analysis, name):
    result = result_of(analysis)
    return result.priors[0].summary(name, result.rows)


def arms(keys, *rows, label=""):
    """Rows of two arms, from tuples with the treated arm's figures first."""
    return [
        {
            "label": label and f"{label} {number}",
            "treatment": dict(zip(keys, row[: len(keys)], strict=True)),
            "control": dict(zip(keys, row[len(keys) :], strict=True)),
        }
        for number, row in enumerate(rows, 1)
    ]
