"""Batches whose sizes show that they count the same patients again."""


def sheet(header, rows):
    return header + "\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)


def test_rows_of_one_odd_size_may_be_the_same_patients(new):
    rows = [("Rash", 9, 173), ("Fever", 21, 173), ("Cough", 14, 173)]
    content = sheet("What,events,n", rows)
    assert new("proportion", content).refused("same size, 173", "“Rash”, “Fever” and “Cough”")
    assert new("proportion --value only=Fever", content).sums("events n") == [21, 173]
    assert new("proportion --value only=all", content).sums("n") == [519]
    assert new("proportion", content.replace("173", "150")).sums("n") == [450]


def test_arms_and_exposures_of_one_odd_size(new):
    arms = "Symptom,Arm,Events,N\nItch,Drug,4,67\nItch,Placebo,9,71\n"
    arms += "Ache,Drug,2,67\nAche,Placebo,5,71"
    assert new("two_proportions", arms).refused("67 and 71", "“Itch” and “Ache”")
    assert new("two_proportions --value only=Ache", arms).sums("control.events") == [5]
    rates = "Germ,events,Line days\nStaph,2,7313\nYeast,6,7313\nOther,1,7313\n"
    assert new("rate", rates).refused("7,313")


def test_a_test_at_several_cut_offs_is_not_added_up(new):
    content = "Level,TP,FP,FN,TN\n5,38,50,3,71\n10,33,20,8,101\n20,25,4,16,117\n"
    assert new("diagnostic", content).refused("41 and 121")
    assert new("diagnostic --value only=10", content).sums("tp tn") == [33, 101]


def test_subgroups_that_divide_the_same_patients(new):
    content = "Who,events,n\nMen,17,111\nWomen,12,96\nYoung,8,77\nMiddle,9,70\nOld,12,60\n"
    assert new("proportion", content).refused("“Men, Women”", "“Young, Middle, Old”")
    assert new("proportion --value only=Women", content).sums("events n") == [29, 207]
