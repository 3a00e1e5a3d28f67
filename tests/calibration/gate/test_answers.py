"""One definition of an answer: no way of failing, or of writing a failure down, gives a pass."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

from tests.support.simulated import simulated_reference, simulated_results
from tests.support.verdict_cases import adopted, flags, protocol_file, results, row, true_labels, wrong_on
from workbench import WorkbenchError, agreement, compare, gate, wins

TRUTH = true_labels(250)


@pytest.fixture
def reference(tmp_path):
    return adopted(tmp_path / "v1", TRUTH)


def test_a_prediction_in_other_words_is_asked_about(reference):
    with pytest.raises(WorkbenchError, match="which column holds the instrument's answers"):
        gate(reference, results(TRUTH).assign(prediction=["Tested", "Untested"] * 375))


@pytest.mark.parametrize("file", ["reference.csv", "labels.csv"])
def test_agree_gives_no_free_score_against_a_sets_labels(reference, file):
    with pytest.raises(WorkbenchError, match="a score against them is an attempt"):
        agreement([reference.folder / file, TRUTH.reset_index()])


@pytest.mark.parametrize("column", ["prompt_version", "Model version", "judge_model", "promptVersion"])
def test_the_answers_of_two_versions_are_not_pooled(reference, column):
    with pytest.raises(WorkbenchError, match="never pooled"):
        gate(reference, results(TRUTH).assign(**{column: ["v1", "v2"] * 375}))
    assert gate(reference, results(TRUTH).assign(**{column: "v2"})).attempt == 1


def test_a_second_column_of_labels_is_asked_about_and_uses_no_attempt(reference):
    guesses = np.random.default_rng(0).choice(["yes", "no"], 750)
    table = results(TRUTH).assign(prediction=guesses)
    with pytest.raises(WorkbenchError, match="prediction"):
        gate(reference, table)
    chosen = gate(reference, table, label="prediction")
    assert (chosen.verdict, chosen.attempt) == ("fail", 1)


@pytest.mark.parametrize(
    ("column", "failed", "fine"),
    [
        ("status", "timeout", "ok"),
        ("Status", "HTTP 500", "OK"),
        ("status", "error", None),
        ("error", "Read timed out", None),
        ("success", False, True),
        ("status_code", 503, 200),
        ("call_status", "timeout", "done"),
        ("fallback", True, False),
        ("is_fallback", True, False),
        ("state", "failed", "done"),
        ("ok", False, True),
        ("parse_ok", 0, 1),
        ("api_error", "429", None),
        ("status", None, "ok"),
        ("finish_reason", "length", "stop"),
        ("finishReason", "MAX_TOKENS", "STOP"),
        ("stop_reason", "refusal", "end_turn"),
        ("errorMessage", "Read timed out", None),
        ("isError", True, False),
        ("statusCode", 429, 200),
        ("error_reason", "overloaded", None),
        ("timeout", True, False),
        ("returncode", -9, 0),
        ("parse_valid", False, True),
        ("is_valid_json", False, True),
        ("call_status", "rate_limited", "ok"),
        ("meta", {"error": "timeout"}, {"error": None}),
        ("meta", {"used_fallback": True}, {"used_fallback": False}),
        ("response", {"status": "failed"}, {"status": "completed"}),
        ("response", {"error": {"message": "overloaded"}}, {"error": {}}),
        ("raw", {"choices": [{"finish_reason": "length"}]}, {"choices": [{"finish_reason": "stop"}]}),
    ],
)
def test_the_fallback_label_of_a_failed_call_is_never_right(reference, column, failed, fine):
    table = results(TRUTH)
    table[column] = [failed if number % 3 == 0 else fine for number in range(750)]
    result = gate(reference, table)
    assert (result.verdict, result.questions[0].counts.failed) == ("fail", 250)
    assert row(result, "agreement").estimate.value == pytest.approx(2 / 3)


def test_an_exit_code_marks_a_failed_call(reference):
    table = results(TRUTH).assign(exit_code=[1, 0, 0] * 250)
    assert gate(reference, table, label="label").questions[0].counts.failed == 250


def test_an_input_or_a_setting_does_not_mark_a_failed_call(reference):
    table = results(TRUTH).assign(input=[{"error": "KeyError in cart.py"}] * 750, timeout=30, valid=False)
    assert gate(reference, table).passed


def test_a_file_with_no_status_column_is_not_failed_by_another_that_has_one(reference):
    with_status = results(wrong_on(TRUTH, slice(9)), runs=1).assign(status="ok")
    without = results(wrong_on(TRUTH, slice(10)), runs=1).assign(run=2)
    result = gate(reference, [with_status, without])
    assert (result.verdict, result.questions[0].counts.failed) == ("pass", 0)


def test_the_column_that_failed_every_call_is_named(reference):
    with pytest.raises(WorkbenchError, match='failed by "finish_reason"'):
        gate(reference, results(TRUTH).assign(finish_reason="length"))


@pytest.mark.parametrize(
    ("orders", "cause"), [("winner first", "unfair_order"), ("at random", None), ("both", None)]
)
def test_one_order_for_each_pair_passes_only_if_it_does_not_follow_the_winner(tmp_path, orders, cause):
    winners = true_labels(250, {"a": 0.5, "b": 0.5})
    protocol = protocol_file(tmp_path, ['{metric = "agreement", at_least = 0.8}'], labels=("a", "b"))
    pairs = adopted(tmp_path / "pairs", winners, protocol=protocol)
    answers = results(winners, runs=1)
    table = {
        "winner first": answers.assign(order=answers.label.map({"a": "ab", "b": "ba"})),
        "at random": answers.assign(order=np.random.default_rng(0).choice(["ab", "ba"], 250)),
        "both": pd.concat([answers.assign(order="ab"), answers.assign(order="ba")]),
    }[orders]
    result = gate(pairs, table)
    assert (result.passed, row(result, "agreement").cause) == (cause is None, cause)


@pytest.mark.parametrize("failure", ["empty", "absent", "status", "word"])
def test_a_run_and_its_retried_copy_are_one_run(reference, tmp_path, failure):
    retried = wrong_on(TRUTH, slice(20)).reset_index().assign(status="ok")
    first = retried.copy()
    if failure == "absent":
        first = first.drop(index=[30, 31])
    elif failure == "status":
        first.loc[30:31, "status"] = "timeout"
    else:
        first.loc[30:31, "label"] = {"empty": None, "word": "ERROR"}[failure]
    first.to_csv(tmp_path / "first.csv")
    retried.to_csv(tmp_path / "retried.csv")
    result = gate(reference, [tmp_path / "first.csv", tmp_path / "retried.csv"])
    assert (result.instrument.runs, row(result, "stability").cause) == (1, "undefined")
    assert row(result, "agreement").estimate.value == 0.92


@pytest.mark.parametrize(("rerun", "passes"), [(False, False), (True, True)])
def test_numbered_runs_with_the_very_same_times_show_no_stability(reference, rerun, passes):
    times = np.random.default_rng(0).uniform(1, 9, (3, 250)).round(2)
    table = results(wrong_on(TRUTH, slice(9))).assign(
        seconds=times.ravel() if rerun else np.tile(times[0], 3)
    )
    assert gate(reference, table).passed == passes


def test_files_that_differ_in_an_answer_are_two_runs(reference):
    runs = [wrong_on(TRUTH, slice(count)).reset_index().iloc[: 250 - count] for count in (1, 2)]
    assert gate(reference, runs).instrument.runs == 2


@pytest.mark.parametrize(
    ("change", "hint"),
    [({"label": "maybe"}, '"maybe"'), ({"status": "success"}, "success"), ({"label": None}, "missing")],
)
def test_results_with_no_valid_answer_are_bad_input_and_spend_nothing(reference, change, hint):
    with pytest.raises(WorkbenchError, match=hint):
        gate(reference, results(TRUTH).assign(**change))
    assert not reference.read_log().attempts


def test_failing_where_it_would_be_wrong_does_not_raise_an_instruments_kappa(reference):
    labels = wrong_on(TRUTH, slice(45))
    silent = gate(reference, results(labels.where(labels == TRUTH)))
    assert row(silent, "kappa").estimate.value == pytest.approx(cohen_kappa_score(TRUTH, labels))


@pytest.mark.parametrize("spelling", ["N/A", "NA", "n.a.", "Not applicable"])
def test_knowing_only_what_applies_fails_in_any_spelling(tmp_path, spelling):
    truth = true_labels(400, {spelling: 0.65, "matched": 0.25, "build-only": 0.1})
    result = gate(adopted(tmp_path / "v1", truth), results(truth.replace("build-only", "matched")))
    assert row(result, "kappa").verdict == "pass"
    assert (result.verdict, row(result, "kappa (applicable PRs)").estimate.value) == ("fail", 0)


@pytest.mark.parametrize(
    ("label", "status"),
    [
        ("N/A", "ok"),
        ("NA", "ok"),
        ("abstain", "abstained"),
        ("abstain", "ok"),
        ("untested", "crash"),
        ("ERROR", None),
    ],
)
def test_what_is_not_a_label_makes_no_gap_between_cohorts(label, status):
    """Half of the agents' PRs, and none of the others, get no label. The rest are tested half of the time."""
    table = pd.DataFrame(
        {"item": [f"example/repo#{n}" for n in range(400)], "label": ["tested", "untested"] * 200}
    )
    facts = table[["item"]].assign(author_kind=["agent"] * 200 + ["human"] * 200)
    table["status"] = "ok"
    table.loc[:99, ["label", "status"]] = label, status
    found = compare(table, by="author_kind", facts=facts, outcome="tested", cluster="item")
    assert found.gaps.value.tolist() == [0]


@pytest.mark.parametrize("lacking", ["judge != 'j1'", "order == 'ba' or judge == 'j3'", "number < 50"])
def test_absent_votes_and_empty_votes_give_one_win_rate(lacking):
    votes = pd.MultiIndex.from_product(
        [range(100), ["j1", "j2", "j3"], ["ab", "ba"]], names=["number", "judge", "order"]
    )
    table = votes.to_frame(index=False).assign(question="preference", label="a")
    table["item"] = "pair-" + table.number.astype(str)
    facts = table[["item"]].drop_duplicates().assign(worker="a")
    failed = table.eval(lacking) & (table.number < 99)
    forms = (table.assign(label=table.label.mask(failed)), table[~failed])
    empty, absent = (wins(form.drop(columns="number"), facts).tables[0].frame for form in forms)
    pd.testing.assert_frame_equal(empty, absent)
    assert absent.value[0] <= 0.5


@pytest.mark.parametrize("lack", ["absent", "empty", "failed"])
def test_a_baseline_that_lacks_prs_excuses_no_failure_on_them(cli, reference, tmp_path, lack):
    baseline = results(wrong_on(TRUTH, slice(8))).assign(status="ok")
    lacking = baseline["item"].isin(TRUTH.index[150:])
    if lack == "absent":
        baseline = baseline[~lacking]
    else:
        baseline.loc[lacking, ["label", "status"]] = None, {"empty": "ok", "failed": "timeout"}[lack]
    baseline.to_csv(tmp_path / "old.csv", index=False)
    results(wrong_on(TRUTH, [*range(8), *range(150, 250)])).to_csv(tmp_path / "new.csv", index=False)
    ran = cli("gate", reference.folder, tmp_path / "new.csv", "--monitor", "--baseline", tmp_path / "old.csv")
    assert (ran.code, "0.568" in ran.out) == (1, False)


def test_a_label_that_is_never_given_is_flagged(tmp_path):
    truth = true_labels(250, {"matched": 0.52, "build-only": 0.4, "verify-only": 0.08})
    reference = adopted(tmp_path / "v1", truth)
    assert flags(gate(reference, results(truth.replace("verify-only", "matched")))) == ["label_never_given"]
    assert flags(gate(reference, results(truth))) == []


def test_codes_that_look_like_one_number_stay_apart():
    table = pd.DataFrame(
        {"item": range(40), "a": ["1.1", "1.10", "2", "3"] * 10, "b": ["1.10", "1.1", "2", "3"] * 10}
    )
    kappa = agreement(table, raters="a,b").questions["label"].statistics["cohen_kappa"]
    assert kappa.value == pytest.approx(cohen_kappa_score(table.a, table.b))


def test_the_same_labels_in_two_encodings_are_not_a_disagreement(tmp_path):
    text = "item,label\n" + "".join(f"{number},{('да', 'нет')[number % 2]}\n" for number in range(40))
    for encoding in ("cp1251", "utf-8"):
        (tmp_path / f"{encoding}.csv").write_bytes(text.encode(encoding))
    try:
        found = agreement(sorted(tmp_path.glob("*.csv")))
    except WorkbenchError as error:
        assert "encoding" in str(error)
    else:
        assert found.questions["label"].statistics["cohen_kappa"].value == 1


CRITERIA = {
    "agreement": [{"metric": "agreement", "at_least": 0.75}],
    "kappa": [{"metric": "kappa", "at_least": 0.65}],
    "precision": [{"metric": "precision", "label": "matched", "at_least": 0.85}],
    "alarms": [{"metric": "false_positive_rate", "label": "matched", "at_most": 0.1}],
    "stability": [{"metric": "stability", "at_least": 0.85}],
}


def damaged(table, harm, rows):
    if harm == "drop":
        return table[~rows]
    if harm == "duplicate":
        return pd.concat([table, table[rows]], ignore_index=True)
    if harm == "fail":
        return table.assign(status=table.status.mask(rows, "timeout"))
    if harm == "empty":
        return table.assign(label=table.label.mask(rows))
    respelt = table.label.str.upper().str.replace("-", " ")
    return table.assign(
        label=table.label.mask(rows, respelt), item=table["item"].mask(rows, table["item"].str.upper())
    )


@settings(max_examples=30)
@given(
    criteria=st.sampled_from(sorted(CRITERIA)),
    seed=st.integers(0, 1000),
    harms=st.lists(
        st.tuples(
            st.sampled_from(["drop", "fail", "empty", "duplicate", "respell"]),
            st.sampled_from(["wrong rows", "right rows", "PRs with an error", "any rows"]),
            st.sampled_from([0.1, 0.5, 1]),
        ),
        min_size=1,
        max_size=3,
    ),
)
def test_no_harm_to_the_rows_turns_another_verdict_into_a_pass(criteria, seed, harms):
    """The instrument is a little short of each criterion, and the harm may pick out its errors."""
    reference = simulated_reference(120, seed=seed % 3, criteria=CRITERIA[criteria])
    truth, random = reference.final.set_index("item").label, np.random.default_rng(seed)
    table = simulated_results(reference, accuracy=0.84, flips=0.07, seed=seed).assign(status="ok")
    before = gate(reference, table)
    table["wrong"] = table.label != table["item"].map(truth)
    for harm, target, share in harms:
        targets = {
            "wrong rows": table.wrong,
            "right rows": ~table.wrong,
            "PRs with an error": table.groupby("item").wrong.transform("any"),
            "any rows": True,
        }
        table = damaged(
            table, harm, targets[target] & pd.Series(random.random(len(table)) < share, table.index)
        )
    with suppress(WorkbenchError):
        assert before.passed or not gate(reference, table.drop(columns="wrong")).passed


def test_the_final_labels_are_not_taken_for_a_run(reference, tmp_path):
    TRUTH.to_csv(tmp_path / "final.csv")
    wrong_on(TRUTH, slice(0, None, 4)).to_csv(tmp_path / "judge.csv")
    for files in ([reference.folder / "reference.csv"], sorted(tmp_path.glob("*.csv"))):
        with pytest.raises(WorkbenchError, match="seems to hold the final labels"):
            gate(reference, files)
    results(TRUTH).to_csv(tmp_path / "final-results.csv")
    result = gate(reference, tmp_path / "final-results.csv")
    assert (result.verdict, result.attempt) == ("pass", 1)


def test_knowing_only_when_a_question_applies_does_not_pass_on_agreement_alone(tmp_path):
    truth = true_labels(400, {"N/A": 0.75, "yes": 0.15, "no": 0.1})
    protocol = protocol_file(tmp_path, ['{metric = "agreement", at_least = 0.8}'], labels=truth.unique())
    reference = adopted(tmp_path / "v1", truth, protocol=protocol)
    assert (
        row(gate(reference, results(truth.replace("no", "yes"))), "agreement").cause
        == "no_better_than_chance"
    )
    assert gate(reference, results(wrong_on(truth, slice(0, None, 21)))).passed


def test_retries_that_are_appended_to_a_file_replace_the_calls_that_failed(tmp_path):
    truth = true_labels(100)
    reference = adopted(tmp_path / "v1", truth)
    whole = results(wrong_on(truth, slice(5))).assign(status="ok")
    failed = whole[::4].assign(status="timeout", label="yes")
    clean, appended = gate(reference, whole), gate(reference, pd.concat([failed, whole, failed]))
    assert (appended.hashes.results, appended.attempt) == (clean.hashes.results, 1)


def test_a_column_of_errors_marks_the_calls_that_failed(tmp_path):
    truth = true_labels(100)
    answers = results(truth, 1).assign(errors=["['timeout']"] * 30 + ["[]"] * 70)
    agreement = row(gate(adopted(tmp_path / "v1", truth), answers), "agreement")
    assert agreement.estimate.value == pytest.approx(0.7)


@pytest.mark.parametrize("column", ["ground_truth", "label"])
def test_the_gold_is_not_read_in_place_of_replies_in_free_text(tmp_path, column):
    truth = true_labels(100)
    reference = adopted(tmp_path / "v1", truth)
    table = truth.rename(column).to_frame().assign(reply="I would say " + wrong_on(truth, slice(30)))
    with pytest.raises(WorkbenchError, match=f'the column "{column}" seems to hold the final labels'):
        gate(reference, table.reset_index(), label=column)
    assert not reference.read_log().attempts


def test_a_faultless_instrument_passes_beside_replies_that_bear_it_out(tmp_path):
    truth = true_labels(100)
    answers = results(truth)
    assert gate(adopted(tmp_path / "v1", truth), answers.assign(reply="I would say " + answers.label)).passed


@pytest.mark.parametrize("monitor", [False, True])
@pytest.mark.parametrize(
    ("gold", "own"), [("human", "label"), ("y", "label"), ("label", "pred"), ("label", "v2")]
)
def test_the_gold_is_not_read_in_place_of_another_column_of_labels(reference, gold, own, monitor):
    table = pd.DataFrame({gold: TRUTH, own: wrong_on(TRUTH, slice(99))}).reset_index()
    with pytest.raises(WorkbenchError, match=f'the column "{gold}" seems to hold the final labels'):
        gate(reference, table, label=gold, monitor=monitor)
    assert not reference.read_log().attempts


def test_a_faultless_prediction_is_judged_beside_a_poorer_one(reference):
    table = pd.DataFrame({"prediction": TRUTH, "older": wrong_on(TRUTH, slice(99))}).reset_index()
    assert row(gate(reference, table, label="prediction"), "agreement").estimate.value == 1


def test_no_command_is_offered_that_reads_the_gold(reference):
    table = pd.DataFrame({"label": wrong_on(TRUTH, slice(99)), "ground_truth": TRUTH}).reset_index()
    with pytest.raises(WorkbenchError) as refusal:
        gate(reference, table)
    assert str(refusal.value).splitlines()[1:] == ['label="label"']
