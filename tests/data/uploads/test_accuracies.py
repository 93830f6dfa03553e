import pytest

from tests.data.uploads.files import accepted, asked, read, refused

HEADER = "model,id_accuracy,ood_accuracy\n"
ROWS = [("A", 0.761, 0.632), ("B", 0.812, 0.7), ("C", 0.55, 0.41)]
BODY = "A,76.1,63.2\nB,81.2,70\nC,55,41\n"


def table(*values, heading="ood_accuracy"):
    rows = (f"m{n},{60 + n},{value}\n" for n, value in enumerate(values))
    return f"model,id_accuracy,{heading}\n" + "".join(rows)


@pytest.mark.parametrize(
    "text",
    [
        HEADER + BODY,
        HEADER + "A,0.761,0.632\nB,.812,7e-1\nC,0.55,0.410\n",
        HEADER + "A,76.1%,63.2 %\nB,81.2％,70%\nC,５５%,41\n",
        HEADER + "A,76.1 ± 0.2,63.2*\nB,81.2+/-1%,70†\nC,55,41\n",
        HEADER + 'A,"76,1","63,2"\nB,"81,2",70\nC,55,41\n',
        (HEADER + BODY).replace(",", ";").replace(".", ","),
        (HEADER + BODY).replace(",", "\t").replace(".", ","),
        "Model,ID Accuracy (%),OOD Accuracy (%)\n" + BODY,
        "模型,分布内准确率,分布外准确率\n" + BODY,
        "Out-of-distribution,In-distribution,Name\n63.2,76.1,A\n70,81.2,B\n41,55,C\n",
        "id,model,params,ood acc,id acc\n1,A,25.6,63.2,76.1\n2,B,86,70,81.2\n3,C,5,41,55\n",
    ],
)
def test_accuracies_however_written_are_the_same_fractions(text):
    reading = read("accuracies", text)
    assert (reading.rows, reading.warnings) == (ROWS, [])
    assert len(reading.about["accuracy_columns"]) == 2


@pytest.mark.parametrize(
    "text",
    [
        "Net,ImageNet,Sketch\n" + BODY,
        ",ImageNet,Sketch\n" + BODY,
        "model,0.1,0.5\n" + BODY,
        "model,top1,top1_err,v2\nA,76.1,23.9,63.2\nB,81.2,18.8,70\nC,55,45,41\n",
        "model,ID,Sketch\n" + BODY,
        BODY,
        "Results, all\nNetz;ImageNet;Skizze\n" + BODY.replace(",", ";").replace(".", ","),
        "id,model,epochs,ImageNet,Sketch\n0,A,90,76.1,63.2\n1,B,30,81.2,70\n2,C,10,55,41\n",
    ],
)
def test_columns_without_telling_names_are_asked_about_and_offered_in_order(text):
    assert "id_column" in asked("accuracies", text)
    reading = accepted("accuracies", text)
    assert (reading.rows, reading.warnings) == (ROWS, [])


@pytest.mark.parametrize(
    ("text", "expected", "warning"),
    [
        (table(76.1, "28%", 0.8), [0.761, 0.28, 0.008], "0.8 in row 4 is 0.80%"),
        (table(45, 2.5, 0.8), [0.45, 0.025, 0.008], "0.8 in row 4 is 0.80%"),
        (table(0.4, 0.8, 1.2, heading="ood (%)"), [0.004, 0.008, 0.012], None),
        (table("0.5%", 0, 100), [0.005, 0, 1], None),
    ],
)
def test_the_unit_belongs_to_the_column_and_a_doubt_is_named(text, expected, warning):
    reading = read("accuracies", text)
    assert [row[2] for row in reading.rows] == expected
    assert any(warning in said for said in reading.warnings) if warning else not reading.warnings


def test_the_unit_is_reported_and_can_be_chosen():
    text = table(0.4, 0.8)
    assert accepted("accuracies", text).about["units"] == {
        "id_accuracy": "percent",
        "ood_accuracy": "fraction",
    }
    chosen = read("accuracies", text, ood_unit="percent")
    assert ([row[2] for row in chosen.rows], chosen.warnings) == ([0.004, 0.008], [])
    assert chosen.about["units"]["ood_accuracy"] == "percent"
    assert "because row 2 has 60" in refused("accuracies", text, id_unit="fraction").text


@pytest.mark.parametrize(
    ("values", "units", "first"),
    [
        ((0.76, 0.81, 1.2), ["percent"], 0.0076),
        ((0.76, 0.5, "28%"), ["fraction", "percent"], 0.76),
        ((0.5, 0.6), ["fraction", "percent"], 0.5),
    ],
)
def test_a_unit_that_cannot_be_told_is_asked_for(values, units, first):
    assert asked("accuracies", table(*values)) == {"ood_unit": units}
    assert accepted("accuracies", table(*values)).rows[0][2] == first


@pytest.mark.parametrize("form", ["{} ({:.1f})", "{}/{:.1f}", "{}% ({:.1f}%)"])
def test_the_first_of_two_numbers_in_a_cell_is_read_with_a_note(form):
    reading = read("accuracies", table(*(form.format(n, n - 0.4) for n in (63.5, 70.5))))
    assert [row[2] for row in reading.rows] == [0.635, 0.705]
    [warning] = reading.warnings
    assert "hold two numbers" in warning


def test_a_count_with_its_share_is_no_accuracy():
    assert "holds no accuracies" in refused("accuracies", table("45 (90.0)", "40 (80.0)")).text


def test_every_unusable_row_is_counted_and_named():
    faulty = "D,n/a,50\nE,about 60,50\nF,101,50\nG,-3,50\nH,inf,50\n,70,60\nTotal,212,174\n"
    reading = read("accuracies", HEADER + BODY + faulty)
    assert reading.rows == ROWS
    assert reading.warnings[0].startswith("“about 60” in row 6 of the column “id_accuracy”")
    assert reading.warnings[1:] == [
        "Row 10 was left out: no name.",
        "Row 11 was left out: a total, an average or another summary, not a model.",
        "5 rows were left out: fewer than two accuracies. Rows 5, 6, 7, 8, 9.",
    ]


def test_a_row_that_other_columns_can_chart_is_kept_with_its_gap_named():
    reading = read("accuracies", "model,id,ood,night\nA,76,-,30\nB,81,70,35\n")
    assert reading.rows == [("A", 0.76, None), ("B", 0.81, 0.7)]
    assert reading.column("night") == [0.3, 0.35]
    assert reading.about["preview"][0] == {"model": "A", "id": 0.76, "ood": None, "night": 0.3}
    assert "“ood” has no accuracy in 1 of the rows that were kept (2)" in reading.warnings[0]


def test_an_unreadable_column_is_not_replaced_by_its_neighbour():
    fault = refused("accuracies", "model,id_accuracy,ood_accuracy,top5\nA,761,63,90\nB,812,70,95\n")
    assert "“id_accuracy” holds no accuracies: row 2 has “761”" in fault.text


def test_decimal_commas_between_commas_are_refused_with_the_cause():
    fault = refused("accuracies", HEADER + "A,76,1,63,2\nB,81,2,70,5\n")
    assert "comma outside quotes" in fault.text


def test_one_column_of_accuracies_is_refused_with_the_columns_on_offer():
    fault = refused("accuracies", "model,id_accuracy,notes\nA,76,fine\nB,81,good\n")
    assert fault.settings == ["ood_column"]
    assert fault.members["columns"] == ["model", "id_accuracy", "notes"]


def test_groups_ignore_case_and_can_be_chosen_or_declined():
    text = "model,group,lab,id,ood\nA,Standard,x,76,63\nB,standard,y,81,70\nC,standard,,55,41\n"
    reading = read("accuracies", text)
    assert [row[3] for row in reading.rows] == ["standard"] * 3
    assert reading.about["groups"] == {"group": {"standard": 3}, "lab": {"x": 1, "y": 1}}
    assert read("accuracies", text, group_column="LAB").about["roles"]["group_column"] == "lab"
    assert read("accuracies", text, group_column="").about["roles"]["group_column"] is None


def test_too_many_groups_are_refused_only_when_chosen():
    text = "model,type,id,ood\n" + "".join(f"m{n},t{n},70,60\n" for n in range(51))
    reading = read("accuracies", text)
    assert reading.about["roles"]["group_column"] is None
    assert "“type” was not used to group the models: it holds 51" in reading.warnings[0]
    assert "limit of 50" in refused("accuracies", text, group_column="type").text


def test_rows_beyond_the_first_thousand_keep_their_own_values():
    rows = (f"m{n},{n % 90 + 5},50{',40' * (n == 2400)}\n" for n in range(2500))
    reading = read("accuracies", "model,id,ood,late\n,1,1\n" + "".join(rows))
    assert reading.rows == [(f"m{n}", (n % 90 + 5) / 100, 0.5) for n in range(2500)]
    assert reading.column("late") == [0.4 if n == 2400 else None for n in range(2500)]


ERRORS = "A,23.9,36.8\nB,18.8,30\nC,45,59\n"


@pytest.mark.parametrize(
    ("text", "converted"),
    [
        ("model,clean error,shifted error\n" + ERRORS, "“clean error” and “shifted error”"),
        ("model,top1_err,Error rate (%)\n" + ERRORS, "“top1_err” and “Error rate (%)”"),
        ("模型,分布内错误率,分布外错误率\n" + ERRORS, "“分布内错误率” and “分布外错误率”"),
        ("model,ood_err,id_acc\nA,0.368,76.1\nB,0.3,81.2\nC,0.59,55\n", "in “ood_err” were"),
    ],
)
def test_error_rates_become_accuracies_with_a_note(text, converted):
    reading = accepted("accuracies", text)
    assert reading.rows == ROWS
    assert converted in reading.warnings[-1]
    assert "turned into accuracies" in reading.warnings[-1]


def test_a_chosen_error_rate_becomes_an_accuracy_too():
    text = "model,id,ood,night err\nA,76.1,63.2,90\nB,81.2,70,80\n"
    assert read("accuracies", text).about["accuracy_columns"] == ["id", "ood"]
    assert read("accuracies", text, ood_column="night err").column("night err") == [0.1, 0.2]


@pytest.mark.parametrize(
    "header",
    [
        "model,id,id_err,ood,ood_err",
        "model,Photos,error,Drawings,std error",
        "model,clean,sd,spelling errors,sd",
    ],
)
def test_other_kinds_of_error_are_not_error_rates(header):
    body = "\nA,76.1,0.2,63.2,0.4\nB,81.2,0.1,70,0.3\nC,55,0.3,41,0.5\n"
    reading = accepted("accuracies", header + body)
    assert (reading.rows, len(reading.about["accuracy_columns"])) == (ROWS, 2)


@pytest.mark.parametrize(
    "text",
    [
        "model,top1,top1_err\nA,76.1,23.9\nB,81.2,18.8\n",
        "model,run_id,accuracy\nA,17,76.1\nB,4,81.2\n",
        "ID,model,OOD acc\n3,A,63.2\n5,B,70\n",
    ],
)
def test_a_column_that_cannot_be_the_other_axis_is_not_guessed(text):
    assert "No column was found" in refused("accuracies", text).text


@pytest.mark.parametrize(
    "text",
    [
        "ID,Model,Val acc,OOD acc\n3,A,76.1,63.2\n5,B,81.2,70\n9,C,55,41\n",
        "Model,ID,Val,OOD\nA,12,76.1,63.2\nB,7,81.2,70\nC,30,55,41\n",
        "model,runId,photos,drawings\nA,12,76.1,63.2\nB,7,81.2,70\nC,30,55,41\n",
        "model,qa en,qa de,qa id\nA,76.1,63.2,5.5\nB,81.2,70,6.5\nC,55,41,7.5\n",
        "model,qa id,qa en,qa de\nA,5.5,76.1,63.2\nB,6.5,81.2,70\nC,7.5,55,41\n",
        "model,cifar ood,cifar id\nA,63.2,76.1\nB,70,81.2\nC,41,55\n",
        "model,Sketch (OOD),ImageNet (ID)\nA,63.2,76.1\nB,70,81.2\nC,41,55\n",
    ],
)
def test_id_is_the_id_accuracy_only_where_it_means_in_distribution(text):
    assert accepted("accuracies", text).rows == ROWS


@pytest.mark.parametrize(
    "body",
    [
        BODY + "Mean,70.8,58.1\nStd,13.9,15.2\nMin,55,41\nMax,81.2,70\n",
        BODY + "count,3,3\nmean,70.8,58.1\nstd,13.9,15.2\n25%,65.6,52.1\nmax,81.2,70\n",
        BODY + "Mean ± SD,70.8 ± 13.9,58.1 ± 15.2\n",
        BODY + "Best,81.2,70\n",
        BODY + "平均值,70.8,58.1\n标准差,13.9,15.2\n最大值,81.2,70\n",
        "Mean (all models),70.8,58.1\n" + BODY,
        BODY.replace("C,", "Mean,78.65,66.6\nMax,81.2,70\nC,") + "Std. dev.,13.9,15.2\n",
    ],
)
def test_summary_rows_are_left_out_with_a_note(body):
    reading = read("accuracies", HEADER + body)
    [warning] = reading.warnings
    assert (reading.rows, "another summary, not a model" in warning) == (ROWS, True)


def test_models_that_are_named_like_statistics_are_kept():
    reading = read("accuracies", HEADER + "mean,60,50\nmin,62,52\n" + BODY + "Max,66,45\n")
    assert ([row[0] for row in reading.rows], reading.warnings) == (
        ["mean", "min", "A", "B", "C", "Max"],
        [],
    )


def test_columns_that_the_chart_does_not_use_draw_no_warning():
    text = (
        "model,id,ood,night,fog,slope\nA,76.1,63.2,,oops,0.4\nB,81.2,70,30,20,0.7\nC,55,41,9,8,1.3"
    )
    reading = read("accuracies", text)
    assert (reading.rows, reading.warnings) == (ROWS, [])
    assert "“oops”" in read("accuracies", text, ood_column="fog").warnings[0]
