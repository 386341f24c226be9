import pytest

from bayesdesk.cli import main

PREDICTORS = "Age (years)", "Pack years", "Bypass time", "Days to surgery"
FOLLOW_UP = "Time (days)", "OS months", "Follow-up, years", "Days to death"


@pytest.mark.parametrize("header", PREDICTORS + FOLLOW_UP)
def test_only_a_time_of_follow_up_is_taken_for_the_outcome(header, tmp_path, capsys):
    lines = [f"{('died', 'alive', 'alive')[i % 3]},{30 + i * 7 % 41},{i % 7}.25" for i in range(40)]
    sheet = tmp_path / "cohort.csv"
    sheet.write_text("\n".join([f'status,"{header}",lactate', *lines]))
    main(["new", "regression", "--data", str(sheet), "-o", str(tmp_path / "a.bayesdesk")])
    said = capsys.readouterr()
    assert f"time: “{header}”" in said.out if header in FOLLOW_UP else "Choose the" in said.err
