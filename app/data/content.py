"""Data that a trial needs and a worker cannot generate."""

from dataclasses import dataclass, field

from .public.embeddings import EmbeddingStore

PRETRAINED = "pretrained"
# After a data set's name, this asks for the pretrained model too. Alone, it asks for only that.
WITH_MODEL = f"+{PRETRAINED}"


@dataclass(frozen=True)
class PretrainedModel:
    """The pretrained model's two files, which are pinned, and where its embeddings are kept."""

    network: bytes = field(compare=False, repr=False)
    tokenizer: bytes = field(compare=False, repr=False)
    store: EmbeddingStore


@dataclass(frozen=True)
class Content:
    """Bytes under a name that determines them, so a worker can cache by the name alone."""

    name: str
    data: bytes = field(compare=False, repr=False)
    model: PretrainedModel | None = field(default=None, compare=False, repr=False)

    @property
    def size(self) -> int:
        return len(self.data) + (len(self.model.network) if self.model else 0)


def without_model(content: Content | None) -> Content | None:
    """The data set as a trial that needs no pretrained model would get it."""
    name = content and content.name.removesuffix(WITH_MODEL)
    return Content(name, content.data) if content and name else None
