"""Three toy tasks in English sentences, each with a shortcut.

They are small stand-ins for HANS, Adversarial SQuAD and TriviaQA-CP. As in `shortcuts`, one
generator gives the same random numbers whatever the shortcut's strength, and a row does not depend
on how many follow it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .shortcuts import Integers, Uniform, pick, ranks_from_prior

Mask = NDArray[np.bool_]

GAP = 0  # This token stands where a sentence has no word.


class Vocabulary:
    """A token is a word's place in `words`."""

    def __init__(self, *groups: Sequence[str]) -> None:
        self.words = ["", *dict.fromkeys(word for group in groups for word in group)]
        self.index = {word.casefold(): token for token, word in enumerate(self.words)}

    def __getitem__(self, words: str | Sequence[str]) -> Integers:
        """The tokens of one word or of several."""
        some = [words] if isinstance(words, str) else words
        return np.array([self.index[word.casefold()] for word in some])

    def sentence(self, tokens: Integers, end: str = ".") -> str:
        text = " ".join(self.words[token] for token in tokens if token != GAP)
        return text[0].upper() + text[1:] + end


@dataclass(frozen=True)
class Sentences:
    """tokens: (N, S, L), for S sentences of up to L words. The first is the premise or question.
    y: the right answer. For a question, it counts the sentences that follow from 0.
    """

    tokens: Integers
    y: Integers


def _lines(*sentences: Sequence[ArrayLike]) -> Integers:
    """Joins sentences, each of which has a column of tokens for each word, into (N, S, L)."""
    columns = [np.column_stack(np.broadcast_arrays(*sentence)) for sentence in sentences]
    longest = max(one.shape[1] for one in columns)
    return np.stack([np.pad(one, [(0, 0), (0, longest - one.shape[1])]) for one in columns], axis=1)


def _shuffled(tokens: Integers, answer: Integers, uniform: ArrayLike) -> Sentences:
    """Puts the sentences after the question in a random order, and follows the `answer`."""
    order = np.argsort(uniform, axis=0).T
    passage = np.take_along_axis(tokens[:, 1:], order[:, :, None], axis=1)
    y = (order == answer[:, None]).argmax(axis=1)
    return Sentences(np.concatenate([tokens[:, :1], passage], axis=1), y)


class _Dice:
    """Random columns for n rows. They are drawn as one table, rows first."""

    def __init__(self, n: int, rng: np.random.Generator) -> None:
        self.columns: Iterator[Uniform] = iter(rng.random((n, 42)).T)

    def uniform(self) -> Uniform:
        return next(self.columns)

    def below(self, options: int) -> Integers:
        return pick(self.uniform(), options)

    def other(self, taken: Integers, options: int) -> Integers:
        return (taken + 1 + self.below(options - 1)) % options

    def word(self, tokens: Integers) -> Integers:
        return tokens[self.below(len(tokens))]


ROLES = [
    "doctor", "lawyer", "artist", "judge", "pilot", "nurse",
    "actor", "banker", "farmer", "singer", "student", "teacher",
]  # fmt: skip
DEEDS = ["thanked", "helped", "called", "followed", "warned", "praised", "visited", "paid"]
ADVERBS = ["often", "just", "already", "kindly", "finally", "really"]
NEGATIONS = ["not", "never", "almost", "nearly", "supposedly"]
OVERLAP_WORDS = Vocabulary(["the", "has", "a", "person"], ROLES, DEEDS, ADVERBS, NEGATIONS)
ENTAILED, NOT_ENTAILED = range(2)


def overlap(n: int, p: float, rng: np.random.Generator, shifted: bool = False) -> Sentences:
    """Does "The judge has thanked the pilot" follow from "The judge has just thanked the pilot"?

    With probability `p`, it follows exactly if it has no new word. Otherwise it follows in other
    words, or reuses the words with the roles swapped or a negation dropped. If `shifted`, no
    hypothesis has a new word.
    """
    v, dice = OVERLAP_WORDS, _Dice(n, rng)
    y, agrees = dice.below(2), dice.uniform() < p
    entailed = y == ENTAILED
    reused = shifted | (agrees == entailed)
    first, deed = dice.below(len(ROLES)), dice.below(len(DEEDS))
    step = dice.below(len(ROLES) - 1)
    second = (first + 1 + step) % len(ROLES)
    third = (first + 1 + dice.other(step, len(ROLES) - 1)) % len(ROLES)
    doer, target, stranger = v[ROLES][[first, second, third]]
    verb, other_verb = v[DEEDS][[deed, dice.other(deed, len(DEEDS))]]

    swaps = dice.uniform() < 1 / 2
    swapped, negated = reused & ~entailed & swaps, reused & ~entailed & ~swaps
    adverb = np.where(dice.uniform() < 2 / 3, dice.word(v[ADVERBS]), GAP)
    adverb = np.where(negated, dice.word(v[NEGATIONS]), adverb)
    premise = [v["the"], doer, v["has"], adverb, verb, v["the"], target]

    # A new word takes the place of the doer, the target or the verb. "A person" still follows.
    place = np.where(reused, -1, np.where(entailed, dice.below(2), dice.below(3)))
    article, noun = np.where(entailed, v["a"], v["the"]), np.where(entailed, v["person"], stranger)
    doer, target = np.where(swapped, [target, doer], [doer, target])
    subject = np.where(place == 0, article, v["the"]), np.where(place == 0, noun, doer)
    object = np.where(place == 1, article, v["the"]), np.where(place == 1, noun, target)
    hypothesis = [*subject, v["has"], np.where(place == 2, other_verb, verb), *object]
    return Sentences(_lines(premise, hypothesis), y)


PEOPLE = ["Ada", "Ben", "Chen", "Dara", "Emil", "Farah", "Hugo", "Ines"]
PLACES = ["Paris", "Cairo", "Lima", "Oslo", "Delhi", "Rome"]
VERBS = ["painted", "sold", "found", "bought", "lost", "repaired"]
THINGS = ["boat", "vase", "chair", "clock", "lamp", "drum"]
DAYS = ["Monday", "Tuesday", "Friday", "Sunday"]
FRIENDS = ["friends", "neighbours", "cousins"]
DISTRACTOR_WORDS = Vocabulary(
    ["what", "has", "a", "with", "in", "on"], PEOPLE, VERBS, THINGS, FRIENDS, PLACES, DAYS
)


def distractor(n: int, p: float, rng: np.random.Generator, shifted: bool = False) -> Sentences:
    """Which of four sentences answers "What has Ada sold with friends in Lima on Friday?"

    Only the answer has both the person and the verb. With probability 1 − `p`, and always if
    `shifted`, it gives just one of the three details, and an added sentence gives them all with
    another person or verb.
    """
    v, dice = DISTRACTOR_WORDS, _Dice(n, rng)
    slots = [v[words] for words in (PEOPLE, VERBS, FRIENDS, PLACES, DAYS)]
    chosen = [dice.below(len(words)) for words in slots]
    asked = np.array([words[i] for words, i in zip(slots, chosen, strict=True)])
    slot, tricky = np.arange(len(slots))[:, None], shifted | (dice.uniform() >= p)

    def details(words: Integers) -> list[Integers]:
        pairs = zip(v[["with", "in", "on"]], words[2:], strict=True)
        return [token for link, word in pairs for token in (link * (word != GAP), word)]

    def statement(same: Mask, told: Mask) -> list[Integers]:
        """It has the question's word in the slots that are the `same`, of those that are `told`."""
        others = [words[dice.other(i, len(words))] for words, i in zip(slots, chosen, strict=True)]
        words = np.where((slot < 2) | told, np.where(same, asked, others), GAP)
        return [words[0], v["has"], words[1], v["a"], dice.word(v[THINGS]), *details(words)]

    def some_details() -> Mask:
        """Half of the sentences leave one detail out."""
        return np.not_equal(slot, 2 + dice.below(6))

    sentences = [
        statement(slot >= 0, np.where(tricky, slot == 2 + dice.below(3), some_details())),
        statement(slot == 0, some_details()),
        statement(slot == 1, some_details()),
        statement(tricky & (slot != dice.below(2)), tricky | some_details()),
    ]
    question = [v["what"], v["has"], *asked[:2], *details(asked)]
    order = [dice.uniform() for _ in sentences]
    return _shuffled(_lines(question, *sentences), np.zeros(n, int), order)


SUBJECTS = ["jazz", "chess", "football", "opera", "physics", "poker"]
# Each of these lists holds pairs of words that mean the same.
EFFECTS = ["inspired", "prompted", "shaped", "influenced"]
QUALITIES = ["famous", "celebrated", "sad", "gloomy", "strange", "odd"]
WORKS = ["song", "tune", "film", "movie", "story", "tale", "picture", "painting"]
ANSWER_TYPE_WORDS = Vocabulary(
    ["who", "or", "what", "the"], PEOPLE, SUBJECTS, PLACES, EFFECTS, QUALITIES, WORKS
)
ANSWER_TYPES = PEOPLE, SUBJECTS, PLACES
KEPT = 0.6  # The question keeps a word of its answer this often, and otherwise takes the synonym.


def answer_type(n: int, p: float, rng: np.random.Generator, shifted: bool = False) -> Sentences:
    """Which of three sentences answers "Who or what inspired the sad tune?"

    They name a person, a subject and a place, which are the answer as often as `shortcuts.prior`
    says, or in reverse if `shifted`. Each is about another kind of work.
    """
    v, dice = ANSWER_TYPE_WORDS, _Dice(n, rng)
    answer, rows = ranks_from_prior(dice.uniform(), p, shifted), np.arange(n)
    first_work = dice.below(len(WORKS) // 2)
    passage = []
    for place in range(len(ANSWER_TYPES)):
        work = (first_work + place) % (len(WORKS) // 2) * 2 + dice.below(2)
        passage.append([dice.below(len(EFFECTS)), dice.below(len(QUALITIES)), work])
    # Flipping the last bit of a word's place in its list gives its synonym.
    asked = [word ^ (dice.uniform() > KEPT) for word in np.array(passage)[answer, :, rows].T]

    def phrase(effect: Integers, quality: Integers, work: Integers) -> list[Integers]:
        return [v[EFFECTS][effect], v["the"], v[QUALITIES][quality], v[WORKS][work]]

    question = [v["who"], v["or"], v["what"], *phrase(*asked)]
    sentences = [
        [dice.word(v[names]), *phrase(*words)]
        for names, words in zip(ANSWER_TYPES, passage, strict=True)
    ]
    return _shuffled(_lines(question, *sentences), answer, [dice.uniform() for _ in sentences])
