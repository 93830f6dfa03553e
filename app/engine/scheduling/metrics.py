"""What ``/metrics`` reports."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.queue_depth = Gauge(
            "shiftlab_queue_depth", "Trials waiting for a worker.", registry=registry
        )
        self.unfinished_runs = Gauge(
            "shiftlab_unfinished_runs", "Runs that are queued or running.", registry=registry
        )
        self.workers = Gauge("shiftlab_workers", "Workers in the pool.", registry=registry)
        self.cache_hits = Counter(
            "shiftlab_cache_hits", "Trials that were found in the cache.", registry=registry
        )
        self.cache_misses = Counter(
            "shiftlab_cache_misses", "Trials that were not in the cache.", registry=registry
        )
        self.retries = Counter(
            "shiftlab_trial_retries", "Trials that had to be tried again.", registry=registry
        )
        self.trial_seconds = Histogram(
            "shiftlab_trial_seconds",
            "Time to train one model.",
            ["experiment"],
            buckets=(0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30),
            registry=registry,
        )
