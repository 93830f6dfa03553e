"""What the labs' fixed texts say that a run shows, where no other test bears it out.

Each test names the sentence in `templates/explanations`, or the caption, that it stands behind.
Most use the settings and seeds of the labs' own tests, so their models are already trained.
"""

from collections import Counter, defaultdict
from itertools import pairwise

import numpy as np
import pytest

from shiftlab.data.synthetic.toy_reviews import ADJECTIVES, NOVEL, WORDS
from shiftlab.labs.adversarial import tasks as adversarial_tasks
from shiftlab.labs.debias.lab import DEBIAS
from shiftlab.labs.digits import tasks as digit_tasks
from shiftlab.labs.digits.lab import AUGMENTATION, LABEL_NOISE, SAMPLE_SIZE
from shiftlab.labs.line.lab import LINE
from shiftlab.labs.model_table.lab import MODEL_TABLE
from tests.labs.compute import compute
from tests.labs.presets import presets_of
from tests.labs.trained_models import outcome_of
from tests.results import test_adversarial as adversarial
from tests.results import test_debias as debias
from tests.results.test_digits import ran, score


def rising(values):
    return all(before < after for before, after in pairwise(values))


def outcomes(run, **where):
    """The inputs and the outcome of each model that has these labels."""
    return [
        (trial.inputs, outcome_of(run.experiment.training, trial.inputs, None))
        for trial in run.request.trials
        if where.items() <= trial.labels.items()
    ]


class TestLine:
    def test_no_number_of_everyday_reviews_teaches_the_new_words(self):
        run = compute(LINE, **presets_of(LINE)["more-data"])
        for model in "bow_logreg", "naive_bayes", "centroid", "mlp":
            most = run.mean("ood_accuracy", model=model, n_train=16384)
            assert most < run.summary["ceiling"] + 0.015

    def test_trigrams_guess_at_zesty_though_spelling_misleads_as_well(self):
        run = compute(LINE)
        rows = [(row["model"], row["n_train"]) for row in run.rows]
        answer = run.probe(rows.index(("char3_logreg", 1024)), text=" ".join(NOVEL[0] + NOVEL[1]))
        pulls = {word["word"]: word["pull"] for word in answer["words"]}
        assert pulls["zesty"] > 0.1
        assert max(pulls[word] for word in NOVEL[0]) > 0.1

    def test_no_blend_with_everyday_reviews_beats_critics_reviews_alone(self):
        gains = compute(LINE, **presets_of(LINE)["dilution"]).summary["ood_gain"]
        assert rising([gain["mean"] for gain in gains.values()])

    def test_for_amazon_a_blend_of_imdb_and_yelp_is_about_as_good_as_the_better_one(self, datasets):
        run = compute(
            LINE,
            datasets,
            dataset="real_reviews",
            train_source="imdb",
            test_source="amazon",
            models=["naive_bayes"],
            mixtures=[{"imdb": 1}, {"imdb": 0.5, "yelp": 0.5}, {"yelp": 1}],
            mixture_sizes=[700],
            repeats=10,
        )
        imdb, blend, yelp = (gain["mean"] for gain in run.summary["ood_gain"].values())
        assert blend > max(imdb, yelp) - 0.01


class TestModelTable:
    def test_other_data_lifts_models_little_on_photographs_and_far_on_drawings(self, datasets):
        for shift in "v2", "sketch", "r":
            groups = compute(MODEL_TABLE, datasets, ood_column=shift).summary["by_mixture"]
            extra, clip = groups["extra_data"]["mean"], groups["zero_shot"]["mean"]
            assert 0 < extra < clip
            assert clip < 0.05 if shift == "v2" else clip > 0.3


class TestSampleSize:
    def test_the_mistakes_that_remain_go_when_the_flipped_pixel_does(self):
        noisy, noiseless = ran(SAMPLE_SIZE), ran(SAMPLE_SIZE, "noiseless-test")
        assert score(noisy, n_train=320) < 0.95
        assert score(noiseless, n_train=320) > 0.97

    def test_images_that_move_further_than_the_test_are_mostly_spent_in_vain(self):
        wider = ran(SAMPLE_SIZE, "wider-shift")
        assert wider.analysis.findings[0]["args"]["useful"] < 0.5
        assert score(wider, n_train=320) < score(ran(SAMPLE_SIZE), n_train=320) - 0.1


class TestAugmentation:
    def test_a_single_copy_can_do_worse_than_the_original(self):
        run = ran(AUGMENTATION)
        assert score(run, copies=1, shift=2, flips=0) < score(run, shift=0) - 0.05

    def test_copies_that_move_too_far_help_less(self):
        run = ran(AUGMENTATION)
        assert score(run, copies=8, shift=2) < score(run, copies=8, shift=1) - 0.03

    def test_enough_flips_hide_the_digit(self):
        run = ran(AUGMENTATION, "stronger")
        scores = [score(run, copies=8, flips=flips) for flips in (16, 8, 4, 0)]
        assert rising(scores)
        assert scores[0] < score(run, shift=0)


class TestLabelNoise:
    def test_a_wrong_label_loses_mostly_where_its_twins_outvote_it(self):
        """No network can fit more labels than a vote among identical images does."""
        for inputs, outcome in outcomes(ran(LABEL_NOISE), rate=0.4, cleaned=False):
            data, votes = digit_tasks.training_set(inputs), defaultdict(Counter)
            for image, label in zip(data.images, data.given, strict=True):
                votes[image.tobytes()][label] += 1
            by_vote = sum(max(count.values()) for count in votes.values()) / len(data.given)
            assert len(votes) <= 90
            assert outcome.scores["train_accuracy"] == pytest.approx(by_vote, abs=0.02)

    def test_a_higher_threshold_raises_recall_and_lowers_precision(self):
        usual, strict = (
            ran(LABEL_NOISE, "handwritten", rates=[0.2], threshold=threshold, repeats=2)
            for threshold in (0.25, 1)
        )
        assert strict.mean("flag_recall", cleaned=True) > usual.mean("flag_recall", cleaned=True)
        precisions = [run.mean("flag_precision", cleaned=True) for run in (strict, usual)]
        assert rising(precisions)

    def test_the_judges_weaken_as_more_labels_are_wrong(self):
        run = ran(LABEL_NOISE, "mostly-wrong")
        assert rising([run.mean("flag_recall", rate=r, cleaned=True) for r in (0.8, 0.6, 0.4, 0.2)])

    def test_a_wider_network_still_learns_the_wrong_labels(self):
        run = ran(LABEL_NOISE, "wider-network")
        assert run.mean("train_accuracy", rate=0.4, hidden=128) > 0.95


class TestDebias:
    @staticmethod
    def gains(task, column):
        """Each method's accuracy minus that of plain training."""
        run = compute(DEBIAS, task=task, repeats=5, seed=debias.SEED)
        plain = run.mean(column, method="none")
        methods = "reweight", "bias_product", "learned_mixin", "learned_mixin_h"
        return {method: run.mean(column, method=method) - plain for method in methods}

    def test_a_closed_gate_undoes_most_of_the_gain(self):
        gains = self.gains("vqa", "ood_accuracy")
        assert gains["learned_mixin"] < gains["bias_product"] / 2

    def test_the_toy_flatters_the_simple_methods(self):
        """On VQA-CP, each gains under a point."""
        gains = self.gains("vqa", "ood_accuracy")
        assert min(gains["reweight"], gains["bias_product"]) > 0.1

    @pytest.mark.parametrize("task", debias.EXPECTED)
    def test_debiasing_that_works_costs_id_accuracy(self, task):
        at_home, shifted = (self.gains(task, f"{split}_accuracy") for split in ("id", "ood"))
        costs = [-at_home[method] for method in shifted if shifted[method] > 0.08]
        assert min(costs) > 0.01


class TestAdversarial:
    def test_normalising_still_lets_adjectives_grow_while_other_words_shrink(self):
        run = adversarial.five(dataset="toy_reviews", methods=["pgd"])
        is_adjective = np.isin(WORDS, ADJECTIVES)
        for inputs, outcome in outcomes(run):
            model = adversarial_tasks.untrained(inputs).with_theta(outcome.weights["theta"])
            lengths = np.linalg.norm(model.read(np.array([[0]])).embeddings, axis=1)
            assert model.frequency @ lengths**2 == pytest.approx(1, abs=0.01)
            adjectives, others = (
                np.average(lengths, weights=model.frequency * chosen)
                for chosen in (is_adjective, ~is_adjective)
            )
            assert adjectives > 2.5
            assert others < 0.2

    def test_carrying_the_perturbation_into_a_new_batch_matters_little(self):
        carried, reset = (
            adversarial.five(methods=["free_at"], free_at_reset=reset).mean("robust_accuracy")
            for reset in (False, True)
        )
        assert carried == pytest.approx(reset, abs=0.03)

    def test_adversarial_training_and_dropout_work_together(self):
        run = adversarial.five(**adversarial.PRESETS["dropout"])
        assert run.mean("robust_accuracy") > adversarial.robust("handwritten", "standard") + 0.4

    def test_adversarial_training_flattens_the_loss_along_the_attack(self):
        run = adversarial.five(methods=["standard", "pgd"])
        standard, pgd = (
            run.mean("adversarial_loss", method=method) - run.mean("clean_loss", method=method)
            for method in ("standard", "pgd")
        )
        assert 0 < pgd < standard / 2
