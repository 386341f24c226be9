"""The Benefit and harm tab, for any quantity that compares two groups."""

from bayesdesk.analysis.pages.density_plot import Layer, axis_for, extent, sketch, tail_read_out
from bayesdesk.analysis.pages.update import neutral_rule
from bayesdesk.analysis.quantity import margin_claims
from bayesdesk.analysis.scene import Scene
from bayesdesk.blocks.page import Page, Table
from bayesdesk.figures.figure import Rule


def contrast_scene(scene: Scene) -> Scene | None:
    """This scene if it is about a comparison, or else one about the kind's first comparison."""
    names = [name for name, quantity in scene.kind.quantities.items() if quantity.contrast]
    return scene if scene.name in names else scene.about(names[0]) if names else None


def benefit_table(scene: Scene) -> Table:
    claims = margin_claims(scene.quantity, scene.analysis.margins.get(scene.name)).values()
    rows = tuple(zip((claim.caption for claim in claims), scene.chances_of(claims), strict=True))
    help = tuple(f"The probability that {claim.words}." for claim in claims)
    return Table((scene.quantity.label, "Probability"), rows, help)


def benefit_page(scene: Scene) -> Page:
    quantity, after, place = scene.quantity, scene.after, ("margins", scene.name)
    fields = [
        quantity.field(
            (*place, "matters"),
            "Least that matters",
            "The smallest effect worth having. Anything smaller, either way, counts as equivalent.",
            one_way=True,
            optional=True,
        ),
        quantity.field(
            (*place, "non_inferiority"),
            "Non-inferiority margin",
            "The most harm that you would accept.",
            usual_side=1 - quantity.watched_side,
            one_way=True,
            optional=True,
        ),
    ]
    hint = ""
    if not quantity.higher_is:
        fields, hint = (
            fields[:1],
            "Say under Question which way is better, to see benefit and harm.",
        )
    if after is None:
        return Page(text="There is no answer yet.", fields=tuple(fields))
    claims = margin_claims(quantity, scene.analysis.margins.get(scene.name))
    rules = neutral_rule(scene)
    if same := claims.get("equivalence"):
        rules += [Rule(end, f"Matters: {quantity.in_words(end, brief=True)}") for end in same.ends]
    if limit := claims.get("non_inferiority"):
        rules.append(Rule(limit.ends[0], f"Margin: {quantity.in_words(limit.ends[0], brief=True)}"))
    pieces = [extent(after.distribution, quantity), *((rule.value, rule.value) for rule in rules)]
    axis = scene.held or axis_for(quantity, pieces)
    best = claims.get("benefit_that_matters") or claims.get("lower_that_matters") or scene.claims[0]
    label = f"Shaded: {best.caption.lower() if quantity.higher_is else best.caption}"
    layer = Layer("posterior", label, after.distribution, [(best.low, best.high)])
    read_out = tail_read_out(after.distribution, quantity, axis, "After the data")
    sides = "Benefit and harm" if quantity.higher_is else "Each side of no effect"
    figure = sketch(f"{sides}, by {quantity.phrase}", axis, [layer], rules, (), read_out)
    return Page(figure, table=benefit_table(scene), hint=hint, fields=tuple(fields))
