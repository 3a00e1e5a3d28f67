"""A seeded, stratified sample that is the same in any row order and with any version of any library."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping
from hashlib import blake2b


def stratified_sample(
    ids: Iterable[str],
    strata: Iterable[Hashable] | None,
    size: int,
    *,
    seed: int,
    floor: int = 0,
    clusters: Iterable[Hashable] | None = None,
    per_cluster: int | None = None,
    keep: Collection[str] = (),
) -> dict[str, float]:
    """Draw `size` ids, in a random order, each with its sampling weight.

    Strata get places in proportion to their sizes, and at least `floor` each where they have that many.
    The weights undo the floors, and are all 1 in a proportional sample. `per_cluster` first thins the pool
    to that many from each cluster, and the sample then stands for the thinned pool. `keep` names ids that
    are already drawn, so that a sample can grow. A `ValueError` says, in words fit for users, why it cannot.
    """
    ids, kept = list(ids), set(keep)
    stratum_of = dict.fromkeys(ids) if strata is None else dict(zip(ids, strata, strict=True))
    if len(stratum_of) < len(ids):
        raise ValueError(f'"{Counter(ids).most_common(1)[0][0]}" is in the pool twice.')
    if lost := kept - stratum_of.keys():
        raise ValueError(f'"{min(lost)}" was drawn before, and is no longer in the pool.')
    pool = sorted(ids, key=lambda name: (name not in kept, _rank(seed, name)))
    limit = ""
    if clusters is not None and per_cluster is not None:
        pool = _thinned(pool, dict(zip(ids, clusters, strict=True)), per_cluster, kept)
        limit = f", at {per_cluster} from each cluster"
    if size > len(pool):
        raise ValueError(f"a sample of {size} needs more than the {len(pool)} that can be drawn{limit}.")

    members = defaultdict(list)
    for name in pool:
        members[stratum_of[name]].append(name)
    groups = list(members.values())
    sizes = [len(group) for group in groups]
    drawn = [len(kept.intersection(group)) for group in groups]
    least = [max(already, min(floor, available)) for already, available in zip(drawn, sizes, strict=True)]
    if sum(least) > size:
        cause = f"a floor of {floor} in each of {len(groups)} strata" if least != drawn else "what is drawn"
        raise ValueError(f"a sample of {size} is too small: {cause} takes {sum(least)}.")

    places = _apportion(size, sizes, least)
    quotas = [size * available / len(pool) for available in sizes]
    proportional = places == _apportion(size, sizes, drawn) and all(
        abs(taken - quota) < 1 for taken, quota in zip(places, quotas, strict=True)
    )
    weights = {
        name: 1.0 if proportional else quota / taken
        for group, taken, quota in zip(groups, places, quotas, strict=True)
        for name in group[:taken]
    }
    return {name: weights[name] for name in pool if name in weights}


def _rank(seed: int, name: str) -> bytes:
    return blake2b(f"{seed}:{name}".encode(), digest_size=16).digest()


def _thinned(pool: list[str], cluster_of: Mapping[str, Hashable], most: int, kept: set[str]) -> list[str]:
    seen: Counter[Hashable] = Counter()
    thinned = []
    for name in pool:
        seen[cluster_of[name]] += 1
        if seen[cluster_of[name]] <= most or name in kept:
            thinned.append(name)
    return thinned


def _apportion(places: int, sizes: list[int], least: list[int]) -> list[int]:
    """Largest remainders, among the strata whose fair share is above their minimum. Ties go to the first."""
    shares = list(least)
    free = set(range(len(sizes)))
    total = sum(sizes)
    while bound := {stratum for stratum in free if places * sizes[stratum] < least[stratum] * total}:
        free -= bound
        places -= sum(least[stratum] for stratum in bound)
        total -= sum(sizes[stratum] for stratum in bound)
    remainders = {}
    for stratum in sorted(free):
        shares[stratum], remainders[stratum] = divmod(places * sizes[stratum], total)
    spare = places - sum(shares[stratum] for stratum in free)
    for stratum in sorted(remainders, key=lambda stratum: -remainders[stratum])[:spare]:
        shares[stratum] += 1
    return shares
