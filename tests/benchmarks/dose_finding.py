"""The operating characteristics of the three dose-finding designs, beside dfcrm's simulation."""

from itertools import count

from bayesdesk.progress import unwatched
from bayesdesk.stats.distributions.families import Normal
from bayesdesk.stats.models.dose_finding.designs import Boin, Crm, ThreePlusThree
from bayesdesk.stats.models.dose_finding.operating import Behaviour
from bayesdesk.stats.models.dose_finding.power_model import PowerModel, calibrated_skeleton
from bayesdesk.stats.numerics.scales import POSITIVE
from benchmarks.timing import median_ms, print_table, r_ms

TRUTH = (0.05, 0.12, 0.25, 0.4, 0.55, 0.7)
CRMSIM = (
    "capture.output(crmsim(c(0.05, 0.12, 0.25, 0.4, 0.55), getprior(0.05, 0.25, 3, 5), 0.25, "
    "30, 1, nsim = 1000, mcohort = 3, count = FALSE))"
)


def designs(doses, cohorts, size):
    skeleton = calibrated_skeleton(doses, 0.25, 2)
    model = PowerModel(Normal(0.0, 1.34**0.5, POSITIVE), skeleton, 0.25, cohorts * size)
    return (
        Behaviour(Crm(doses, 0.25, model.plug_in), cohorts, size),
        Behaviour(Boin(doses, 0.25), cohorts, size),
        Behaviour(ThreePlusThree(doses, 0.25), 2 * doses, 3),
    )


def times(doses, cohorts, size, repeats):
    nudges = count()

    def under_a_new_truth(behaviours):
        truth = (0.05 + next(nudges) / 1e4, *TRUTH[1:doses])
        return [each.under(truth, unwatched) for each in behaviours]

    first = median_ms(lambda: under_a_new_truth(designs(doses, cohorts, size)), repeats)
    kept = designs(doses, cohorts, size)
    how = "simulated" if under_a_new_truth(kept)[0].simulated else "exact"
    return how, f"{first:,.0f} ms", f"{median_ms(lambda: under_a_new_truth(kept), repeats):.1f} ms"


def report():
    peer = r_ms(["dfcrm"], CRMSIM, repeats=1)
    print_table(
        ["All three designs", "How", "First truth", "Another", "dfcrm, 1,000 trials of the CRM"],
        [
            (
                "5 doses, 10 cohorts of 3",
                *times(5, 10, 3, 7),
                f"{peer:,.0f} ms" if peer else "9,500 ms (quoted, not measured)",
            ),
            ("6 doses, 36 cohorts of 1", *times(6, 36, 1, 1), "–"),
        ],
    )
