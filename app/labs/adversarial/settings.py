"""The settings of `adversarial`. The declared defaults are those of the handwritten digits."""

from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import Field

from ...i18n import N_
from ...kit.corpus import REAL, REAL_TITLE
from ...kit.fields import (
    TrainingSettings,
    count,
    label_noise_setting,
    learning_rate_setting,
    setting,
    several,
    share,
    source_setting,
)
from ...kit.methods import AttackId, DefenceId
from ...ml.adversarial.attacks import PGD_STEPS
from .methods import ATTACKS, DEFENCES, NORM_NAMES, USUAL_NORM, VARIANTS
from .tasks import MAX_TEXTS, MAX_TRAIN_SIZE, NO_ATTACK, Judge, task_of

MAX_RADIUS = 2
DATASETS = {
    "handwritten": N_("Handwritten digits"),
    "toy_reviews": N_("Toy reviews"),
    "moons": N_("Two moons"),
    REAL: REAL_TITLE,
}
SWITCHES = {
    "none": N_("Nothing"),
    "fgsm_drop_clean": N_("FGSM: drop the clean term"),
    "pgd_add_clean": N_("PGD: add the clean gradient"),
    "free_at_reset": N_("FreeAT: reset for each batch"),
    "freelb_unprojected": N_("FreeLB: no projection"),
    "smart_proximal": N_("SMART: proximal term"),
    "shared_dropout_mask": N_("Share the dropout mask"),
    "perturb_table": N_("Perturb the embedding table"),
    "normalize_embeddings": N_("Normalise the embeddings"),
    "label_noise": N_("Flipped labels"),
}
if TYPE_CHECKING:
    Switch = str
else:
    Switch = Literal[tuple(SWITCHES)]

_DATA, _TRAINING, _ATTACK = N_("Data"), N_("Training"), N_("The attack")


def _method(label: str) -> str:
    """A method's own settings are labelled "PGD: steps K", and are grouped under its name."""
    return label.partition(":")[0]


def _switch(name: str, help: str, group: str = "", *, default: bool = False) -> Any:
    return setting(default, SWITCHES[name], help, group=group or _method(SWITCHES[name]))


def _count(default: int, label: str, help: str, most: int) -> Any:
    return count(default, label, help, group=_method(label), le=most)


def _amount(default: float, label: str, help: str, most: float = 10) -> Any:
    return setting(default, label, help, group=_method(label), step=0.1, ge=0, le=most)


class AdversarialSettings(TrainingSettings):
    dataset: str = setting(
        "handwritten",
        N_("Data set"),
        N_("What the attack moves: pixels, word embeddings or points."),
        main=True,
        labels=DATASETS,
        upload="texts",
        max_length=32,
        resets=(
            "epsilon", "focus", "compare", "train_size", "labelled",
            "updates", "hidden", "learning_rate", "warm_up",
            "attack_epsilon", "attack_norm", "train_source", "test_source",
        ),
    )  # fmt: skip
    methods: list[DefenceId] = several(
        DEFENCES.built_in,
        N_("Methods"),
        N_("Within a repeat, all of them get the same data and the same initial weights."),
        main=True,
    )
    epsilon: float = setting(
        0.15,
        N_("Radius ε"),
        N_("How far an input may be moved in training. The attack follows unless it has its own."),
        main=True,
        step=0.01,
        ge=0,
        le=MAX_RADIUS,
    )
    focus: str = Field(  # The questions give its values.
        "",
        description=N_(
            "Chooses the headline and the first chart. Only the line trains further models."
        ),
    )
    compare: Switch = setting(
        "none",
        N_("Try both ways"),
        N_("Trains each method that this switch affects twice: with it on, and with it off."),
        main=True,
        costly=True,
        labels=SWITCHES,
    )

    attack: AttackId = setting(
        "strong",
        N_("Kind of attack"),
        N_("What judges the trained models. No setting of the attack trains them again."),
        group=_ATTACK,
        costly=True,
    )
    # Null is never resolved to a number, which would stay behind when `epsilon` next changed.
    attack_epsilon: float | None = setting(
        None,
        N_("Radius of the attack"),
        N_("While this is empty, the attack uses the training radius ε."),
        group=_ATTACK,
        step=0.01,
        ge=0,
        le=MAX_RADIUS,
    )
    attack_norm: Literal["usual", "Linf", "L2"] = setting(
        USUAL_NORM,
        N_("Norm of the attack"),
        N_("L∞ limits each coordinate, and L2 the length of the whole change."),
        group=_ATTACK,
        labels={USUAL_NORM: N_("As in training"), **NORM_NAMES},
    )
    attack_steps: int = count(
        20,
        N_("Steps of the attack"),
        N_("More steps are shorter ones. Random search makes ten queries for each."),
        group=_ATTACK,
        le=200,
    )
    attack_restarts: int = count(
        1,
        N_("Starts of the attack"),
        N_("An example must survive the attack from this many random starts."),
        group=_ATTACK,
        le=10,
    )

    train_source: str = source_setting("train", "", group=_DATA)
    test_source: str = source_setting("test", "", group=_DATA)
    train_size: int = setting(
        MAX_TRAIN_SIZE,
        N_("Training rows"),
        N_("How many examples there are to train on, labelled or not."),
        group=_DATA,
        scale="log",
        ge=2,
        le=MAX_TEXTS,
    )
    labelled: int = setting(
        MAX_TRAIN_SIZE,
        N_("Labelled rows"),
        N_("How many training rows keep their label. Only VAT can use the others."),
        group=_DATA,
        scale="log",
        ge=2,
        le=MAX_TEXTS,
    )
    label_noise: float = label_noise_setting(_DATA)

    updates: int = count(
        1000,
        N_("Updates"),
        N_("Every method updates the weights this many times, however many passes that takes."),
        group=_TRAINING,
        scale="log",
        ge=10,
        le=5000,
    )
    hidden: int = count(
        128,
        N_("Hidden units"),
        N_("The width of each hidden layer."),
        group=_TRAINING,
        ge=2,
        le=256,
    )
    learning_rate: float = learning_rate_setting(0.02, _TRAINING)
    warm_up: float = share(
        0.0,
        N_("Warm-up"),
        N_("The share of training over which the radius rises from 0 to ε."),
        group=_TRAINING,
        step=0.05,
    )
    dropout: float = share(
        0.0,
        N_("Dropout"),
        N_("The share of hidden units that each training pass switches off."),
        group=_TRAINING,
        step=0.05,
        le=0.9,
    )
    shared_dropout_mask: bool = _switch(
        "shared_dropout_mask",
        N_("All passes of one update drop the same units."),
        _TRAINING,
        default=True,
    )
    normalize_embeddings: bool = _switch(
        "normalize_embeddings",
        N_("Keeps word vectors 1 long on average, so that they cannot all outgrow ε."),
        _TRAINING,
        default=True,
    )
    perturb_table: bool = _switch(
        "perturb_table",
        N_("In training, move each word once for the whole batch, under one norm."),
        _TRAINING,
    )

    fgsm_drop_clean: bool = _switch("fgsm_drop_clean", N_("Train on the attacked examples alone."))
    fgm_weight: float = _amount(
        1.0, N_("FGM: weight c"), N_("How much the attacked loss counts beside the clean one.")
    )
    pgd_steps: int = _count(7, N_("PGD: steps K"), N_("Each step is 2.5 ε / K long."), 40)
    pgd_add_clean: bool = _switch("pgd_add_clean", N_("As many recipes for text do."))
    free_at_replays: int = _count(
        4, N_("FreeAT: replays m"), N_("How many updates in a row each batch is used for."), 16
    )
    free_at_reset: bool = _switch(
        "free_at_reset", N_("Start each batch from zero, not from the last batch's perturbation.")
    )
    yopo_passes: int = _count(3, N_("YOPO: passes m"), N_("Full passes for each update."), 10)
    yopo_inner_steps: int = _count(
        3, N_("YOPO: inner steps n"), N_("Steps through the first layer between two passes."), 10
    )
    yopo_step: float = _amount(
        0.4, N_("YOPO: step length"), N_("The length of an inner step, as a share of ε."), 2
    )
    freelb_steps: int = _count(3, N_("FreeLB: steps K"), N_("Full passes for each update."), 10)
    freelb_start: float = _amount(
        0.1, N_("FreeLB: start ε₀"), N_("The size of the random start, as a share of ε."), 1
    )
    freelb_unprojected: bool = _switch("freelb_unprojected", N_("Let the steps leave the ball."))
    smart_steps: int = _count(
        1, N_("SMART: steps K"), N_("Steps of the search for the worst point."), 10
    )
    smart_weight: float = _amount(
        1.0, N_("SMART: weight λ"), N_("How much a change in the prediction is penalised.")
    )
    smart_proximal: bool = _switch(
        "smart_proximal", N_("Also keep predictions close to those of a moving average.")
    )
    vat_weight: float = _amount(
        1.0, N_("VAT: weight λ"), N_("How much a change in the prediction is penalised.")
    )
    llr_steps: int = _count(
        2, N_("LLR: steps K"), N_("Steps of the search for the worst point."), 10
    )
    llr_weight: float = _amount(
        2.0, N_("LLR: weight λ"), N_("How much a bend in the loss is penalised.")
    )
    llr_slope_weight: float = _amount(
        0.6, N_("LLR: weight μ"), N_("How much the slope of the loss is penalised.")
    )

    trades_steps: int = _count(
        5, N_("TRADES: steps K"), N_("Steps of the search for the worst point."), 40
    )
    trades_weights: list[Annotated[float, Field(ge=0, le=100)]] = several(
        [6.0],
        N_("TRADES: weights β"),
        N_("How much robustness counts beside clean accuracy. Each weight trains its own model."),
        group="TRADES",
        max_length=8,
    )

    @property
    def attack_radius(self) -> float:
        return self.epsilon if self.attack_epsilon is None else self.attack_epsilon

    @property
    def attack_norm_name(self) -> str:
        usual = task_of(self.dataset).norm.name
        return usual if self.attack_norm == USUAL_NORM else self.attack_norm

    @property
    def widest_attack(self) -> float:
        """The largest radius worth offering in the attack's norm."""
        task = task_of(self.dataset)
        widest = task.widest if self.attack_norm_name == task.norm.name else MAX_RADIUS
        return max(widest, self.attack_radius)

    @property
    def judge(self) -> Judge:
        """The attack, without the settings that cannot change what it finds."""
        checks = self.focus == "masking"
        if not (self.attack_radius or checks):
            return NO_ATTACK
        has_steps, has_starts = ATTACKS[self.attack].work, self.attack != "fgsm"
        # It is not validated, since a stored run may name an attack that is gone.
        return Judge.model_construct(
            attack=self.attack,
            epsilon=self.attack_radius,
            norm=self.attack_norm_name,
            steps=self.attack_steps if has_steps or checks else PGD_STEPS,
            restarts=self.attack_restarts if has_starts or checks else 1,
            checks=checks,
        )

    @property
    def variant(self) -> str | None:
        """Which way the compared switch stands in these settings."""
        if self.compare == "none":
            return None
        return VARIANTS[self.compare][bool(getattr(self, self.compare))]

    def switched(self) -> Self:
        """The same settings with the compared switch the other way."""
        if self.compare == "none":
            return self
        now, usual = getattr(self, self.compare), type(self).model_fields[self.compare].default
        other = not now if isinstance(now, bool) else 0.0 if now else usual
        return self.model_copy(update={self.compare: other})
