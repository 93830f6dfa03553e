"""Sentences that no new run says. Stored runs still hold their codes, so they stay declared."""

from ..i18n import N_
from ..kit.claims import effect, note, unclear

unclear(
    "sample-size.flat",
    "Growing the training set from {few} to {many} images makes no clear difference: test "
    "accuracy goes from {low:.0%} to {high:.0%}.",
)
unclear(
    "augmentation.unclear",
    "Augmentation makes no clear difference here: test accuracy is {plain:.0%} without it, and "
    "{made:.0%} with the best recipe (shift {shift}, flips {flips}, copies {copies}).",
)
effect(
    "label-noise.unproven",
    "Redrawing {rate:.0%} of the labels lowers test accuracy from {right:.0%} to {noisy:.0%}. "
    "After cleaning it is {cleaned:.0%}, but it takes more repeats to be sure of that gain.",
)
unclear(
    "label-noise.cleaning-unclear",
    "With {rate:.0%} of the labels redrawn, cleaning makes no clear difference: test accuracy "
    "is {noisy:.0%} without it and {cleaned:.0%} with it.",
)
unclear(
    "label-noise.no-damage",
    "Going from {least:.0%} to {rate:.0%} of the labels redrawn does no clear harm: test accuracy "
    "goes from {right:.0%} to {noisy:.0%}.",
)
unclear(
    "label-noise.width-ties",
    "There is no clear difference between cleaning and a wider network. With {rate:.0%} of the "
    "labels redrawn, test accuracy is {noisy:.0%} as it stands, {wider:.0%} with {widen} times "
    "the width, and {cleaned:.0%} after cleaning.",
)
unclear(
    "debias.no-fall",
    "Plain training scores {id:.0%} while the shortcut holds, and {ood:.0%} once it breaks. That "
    "is no clear fall, so there is little for debiasing to mend.",
)
note(
    "debias.sources",
    "{method} scores {id:.0%} on {home}, where it trained, and {ood:.0%} on {away}.",
)
effect(
    "debias.too-much",
    "At w = {weight:g} the OOD test gives {ood:.0%}, which looks like a cure. But the balanced "
    "test gives {balanced:.0%}, against {best:.0%} at w = {best_weight:g}: the model has learned "
    "to avoid the usual answer.",
)
note(
    "debias.choice",
    "ID accuracy would choose w = {by_id:g}, which scores {modest:.0%} on the OOD test. The OOD "
    "test would choose w = {by_ood:g} and report {best:.0%}. That figure is optimistic, since the "
    "test that chose the weight also marks it.",
)
note(
    "debias.same-choice",
    "ID accuracy and the OOD test would both choose w = {weight:g}, which scores {best:.0%} on "
    "the OOD test.",
)
unclear("adversarial.tied", "Under attack, {method} is not clearly ahead of {others}.")
effect(
    "line.lifted",
    "Models trained on {train} alone fall near one line (R² = {r2:.2f}). Training on {mixture} "
    "lifts them {points:.0f} points above it.",
)
effect(
    "line.lifted_range",
    "Models trained on {train} alone fall near one line (R² = {r2:.2f}). Other data lifts them off "
    "it: {least:.0f} points with {weakest}, and {most:.0f} points with {strongest}.",
)
unclear(
    "line.unmoved",
    "Models trained on {train} alone fall near one line (R² = {r2:.2f}). Mixing in {sources} does "
    "not clearly lift them off it.",
)
unclear(
    "line.models_alike",
    "The kind of model makes no clear difference to effective robustness. The highest is "
    "{model}, at {points:+z.1f} points.",
)
unclear(
    "line.no_lift",
    "Training on {mixtures} makes no clear difference: other data does not always help.",
)
unclear(
    "line.unsure",
    "Training on {mixtures} may help, but the lift is within chance. More repeats would tell.",
)
N_("accuracy on source B")
N_("accuracy on Foodie reviews")
note(
    "line.estimated",
    "Models that learnt from {size:,} texts score {id:.0%} on {train}. Without labels, their "
    "agreement suggests {estimate:.0%} on {test}. Such estimates often run several points high.",
)
