"""Phase I trials that follow BOIN, analysed with the default curve."""

from functools import partial

from bayesdesk.stats.models.dose_finding.designs import NONE, Boin, Cohort
from calibration.scenarios import Study


def escalation(rng, truth, dose):
    design, cohorts = Boin(5, 0.25), []
    while len(cohorts) < 10 and (given := design.next_dose(design.after(cohorts))[0]) != NONE:
        cohorts.append(Cohort(given, rng.binomial(3, truth[given]), 3))
    sheet = [["dose", "events", "n"], *((given + 1, events, n) for given, events, n in cohorts)]
    return Study("dose_finding", sheet, f"dose_{dose}", truth[dose - 1])


SCENARIOS = {
    "Dose finding: the risk at the right dose, which is the one guessed": (
        partial(escalation, truth=(0.05, 0.12, 0.25, 0.4, 0.55), dose=3),
        None,
    ),
    "Dose finding: the same, when it is lower than guessed": (
        partial(escalation, truth=(0.12, 0.25, 0.42, 0.55, 0.7), dose=2),
        None,
    ),
}
