"""What a reader finds in each format is what `run --json` computes and the window says."""

import json
import re

import numpy as np
import pytest
from reading import FORMATS, lines_of

from bayesdesk.analysis.scene import Scene, is_exact
from bayesdesk.bundled import example_files
from bayesdesk.cli import main
from bayesdesk.commands import answered
from bayesdesk.output.answer import answer

NUMBER = re.compile(r"([<>]?)(−?\d[\d,]*\.?(\d*))(e[-+]\d+)?")
ROWS = {"Median": "median", "95% interval, equal tails": "interval", "Quartiles": "quartiles"}
READ_BACK = "answer,posterior,classical,sensitivity"
WHEN = ("prior", "posterior")


def agrees(cells, values):
    """Each number that is written is its value, rounded to the digits shown."""
    found = NUMBER.findall(cells)
    assert len(found) == len(values), (cells, values)
    for (bound, digits, decimals, power), value in zip(found, values, strict=True):
        scale = float(f"1{power}")
        shown = float(digits.replace("−", "-").replace(",", "")) * scale
        if bound:
            assert value < shown if bound == "<" else value > shown, (cells, values)
        else:
            assert abs(shown - value) <= 0.500001 * 10 ** -len(decimals) * scale, (cells, values)


def stated(summary, key, shown):
    """An improper prior has no numbers, and a range of no width is written as one."""
    return list(map(shown, np.unique(summary[key]).tolist())) if summary else []


def cells_after(lines, caption, label):
    start = next(i for i, line in enumerate(lines) if caption in line)
    return next(line for line in lines[start:] if line.startswith(f"{label} ")).removeprefix(label)


@pytest.mark.parametrize("path", example_files(), ids=lambda path: path.stem)
def test_every_format_gives_the_numbers_of_the_json(write, capsys, caplog, path):
    main(["run", str(path), "--json"])
    output = json.loads(capsys.readouterr().out)["analyses"][0]
    result = answered(path)[0]
    scene = Scene(result, result.analysis.view)
    name, shown = scene.name, scene.quantity.unit.shown
    main_prior = output["results"][scene.index]
    last = main_prior["posterior"][name]
    for suffix in FORMATS:
        sections = [] if suffix == ".html" else ["--sections", READ_BACK]  # all of them once
        lines = lines_of(write(path, suffix, *sections))
        text = " ".join(lines)
        assert answer(scene).sentence in text
        assert not re.search(r"\b(nan|inf)\b", text)
        assert not re.search(
            r"Click to|Type in a|Type over the names|Add a second|below, and", text
        )
        if not scene.has_data and is_exact(scene.after):  # one value has no table of summaries
            value = cells_after(lines, "Every quantity", scene.quantity.label)
            agrees(value, [shown(last["median"])])
            continue
        if not scene.has_data:
            median = cells_after(lines, "Summaries of", "Median").split()[0]
            agrees(median, [shown(last["median"])])
            continue
        for label, key in ROWS.items():
            cells = NUMBER.finditer(cells_after(lines, "Summaries of", label))
            numbers = [found[0] for found in cells]
            before, after = (stated(main_prior[when][name], key, shown) for when in WHEN)
            agrees(" ".join(numbers[: len(before)]), before)
            agrees(" ".join(numbers[-len(after) :]), after)
        for threshold, above in zip(output["thresholds"].get(name, []), last["above"], strict=True):
            label = f"Above {scene.quantity.unit.number(threshold)}{scene.quantity.unit.symbol}"
            cell = cells_after(lines, "Summaries of", label).split()[-1]
            agrees(cell, [above * (100 if cell.endswith("%") else 1)])
        estimate = cells_after(lines, "The usual analysis", "Estimate").split()[0]
        agrees(estimate, [shown(output["classical"][name]["estimate"])])
        for each in output["results"] if len(output["results"]) > 1 else ():
            summary, row = each["posterior"][name], r"(.*?[\d%]\)) (?:\S+ → )?(\S+)"
            start = re.escape(each["name"][:24])  # a longer name may wrap
            found = re.search(f"under each prior. Prior .*?{start}{row}", text)
            values = [shown(x) for x in (summary["median"], *summary["interval"])]
            chances = [*each["chances"][name].values()] if "chances" in each else summary["above"]
            numbers = [number[0] for number in NUMBER.finditer(found[1])]
            agrees(" ".join(numbers[-3:]), values)  # they follow the prior's own range
            for chance in chances[:1]:
                agrees(found[2], [100 * chance])
    assert not caplog.records  # no page failed
