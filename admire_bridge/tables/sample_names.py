"""Which names in two tables mean the same sample."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

from admire_bridge.runtime.audit import Audit
from admire_bridge.tables.barcodes import is_normal, patient_of, shorter_forms, tcga_sample_of

SAMPLE_COLUMNS = (
    *("sample", "sample_id", "sample_name", "samples", "Tumor_Sample_Barcode", "id"),
    *("GDC_Aliquot", "GDC_Aliquot_ID", "aliquot", "aliquot_id", "barcode", "array", "name"),
)


def match_samples(ours: Sequence[str], theirs: Sequence[str]) -> dict[str, str]:
    """For those of our names that have one, their name for the same sample."""
    matches = {name: name for name in set(ours) & set(theirs)}
    our_spellings, their_spellings = _grouped(ours, _spelling), _grouped(theirs, _spelling)
    for key, names in our_spellings.items():
        if len(names) == len(their_spellings[key]) == 1:
            matches[names[0]] = their_spellings[key][0]

    our_tumours, their_tumours = (
        _grouped((name for name in names if _is_tcga_tumour(name)), patient_of)
        for names in (ours, theirs)
    )
    by_sample = _grouped(theirs, tcga_sample_of)
    for name in set(ours) - set(matches):
        sample = tcga_sample_of(name)
        candidates = by_sample[sample] if sample else []
        if not candidates and _is_tcga_tumour(name):
            # A barcode that names only the patient stands for the tumour, if there is just one.
            tumours = their_tumours[patient_of(name)]
            kinds = {tcga_sample_of(t) for t in tumours + our_tumours[patient_of(name)]}
            candidates = tumours if len(kinds - {None}) <= 1 else []
        if candidates:
            matches[name] = _closest(name, candidates)
    return {name: matches[name] for name in ours if name in matches}


def listed_as(samples: Sequence[str], names: Sequence[str]) -> dict[str, str]:
    """The name under which a sheet describes each sample. A patient's row is for all of theirs."""
    known, listed = set(names), {}
    if not known.issuperset(samples):
        listed = match_samples(samples, names)
    for sample in samples:
        own = [form for form in shorter_forms(sample) if form in known]
        if own and (own[0] != patient_of(sample) or sample not in listed):
            listed[sample] = own[0]
    return listed


def meant_by(names: Sequence[str], samples: Sequence[str]) -> dict[str, list[str]]:
    """For each name the sample of that name, or else those that it is a shorter barcode of."""
    known = set(samples)
    has_tumours = not all(map(is_normal, samples))
    longer: dict[str, list[str]] = {}
    for sample in samples:
        for form in shorter_forms(sample):
            # A patient stands for the tumours.
            if not (has_tumours and form == patient_of(sample) and is_normal(sample)):
                longer.setdefault(form, []).append(sample)
    return {name: [name] if name in known else longer.get(name, []) for name in names}


def respelt(ours: Sequence[str], theirs: Sequence[str], audit: Audit) -> list[str]:
    """Our names as they have them. Of two aliquots of a sample, one takes the name."""
    taken, changes = set(ours), {}
    for name, match in sorted(match_samples(ours, theirs).items()):
        if match not in taken:
            taken.add(match)
            changes[name] = match
    count_respelt(changes, audit)
    return [changes.get(name, name) for name in ours]


def count_respelt(matches: Mapping[str, str], audit: Audit) -> None:
    changes = [f"{ours} as {theirs}" for ours, theirs in matches.items() if ours != theirs]
    audit.count("respelt", len(changes), "names matched by barcode or spelling", changes)


def _grouped(
    names: Iterable[str], key: Callable[[str], str | None]
) -> defaultdict[str | None, list[str]]:
    groups = defaultdict(list)
    for name in names:
        groups[key(name)].append(name)
    return groups


def _spelling(name: str) -> str:
    """What a name keeps in another letter case, and as the name of a column in R."""
    return re.sub(r"[\W_]", ".", re.sub(r"^X(?=\d)", "", name)).casefold()


def _is_tcga_tumour(name: str) -> bool:
    return (patient_of(name) or "").startswith(("TCGA", "TARGET")) and not is_normal(name)


def _closest(name: str, barcodes: list[str]) -> str:
    """The aliquot of the same vial and portion, if there is one; else the first in order."""
    own = set(map(_spelling, shorter_forms(name)))
    return max(sorted(barcodes), key=lambda b: len(own & set(map(_spelling, shorter_forms(b)))))
