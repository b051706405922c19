"""What the barcodes of TCGA, TARGET, MSK-IMPACT and GENIE say about a sample."""

import re

# R turns the hyphens of column names into points. TARGET's barcodes are built like TCGA's.
_TCGA = re.compile(
    r"(?i)(TCGA[-._]\w{2}[-._][A-Z0-9]{4}|TARGET[-._]\d\d[-._][A-Z0-9]{6})"
    r"(?:[-._](\d\d)(?!\d)|$|[-._])"
)
_MSK = re.compile(r"((?:GENIE[-._]MSK[-._])?P[-._]\d{7})[-._]([TN])\d\d")
_DFCI = re.compile(r"(GENIE[-._]DFCI[-._]\d+)[-._]\d")
_NORMAL_TYPES, _CONTROL_TYPES = range(10, 20), range(20, 30)
# How much longer than its sample's a barcode is with the vial, and with the portion.
_VIAL, _PORTION = 1, 4


def patient_of(sample: str) -> str | None:
    """The patient's part of a barcode, with hyphens; None for any other name."""
    barcode = _TCGA.match(sample) or _MSK.match(sample) or _DFCI.match(sample)
    return re.sub("[._]", "-", barcode[1].upper()) if barcode else None


def is_normal(sample: str) -> bool:
    if _MSK.match(sample):
        return all(kind == "N" for _, kind in _MSK.findall(sample))
    return _is_of_type(sample, _NORMAL_TYPES)


def is_control(sample: str) -> bool:
    """Whether it is of a cell line that the sequencing centres ran with each batch."""
    return _is_of_type(sample, _CONTROL_TYPES)


def is_tumour(sample: str) -> bool:
    """Whether the barcode says so. One that names only the patient does not."""
    has_type = bool(tcga_sample_of(sample) or _MSK.match(sample))
    return has_type and not is_normal(sample) and not is_control(sample)


def tcga_sample_of(sample: str) -> str | None:
    """Patient and sample type (TCGA-05-4244-01), which all assays of a sample share."""
    barcode = _TCGA.match(sample)
    return f"{patient_of(sample)}-{barcode[2]}" if barcode and barcode[2] else None


def shorter_forms(sample: str) -> list[str]:
    """The name, and each part of its barcode that can stand for it, from the longest on."""
    tcga = tcga_sample_of(sample)
    parts = [sample[: len(tcga) + _PORTION], sample[: len(tcga) + _VIAL], tcga] if tcga else []
    return list(dict.fromkeys(filter(None, (sample, *parts, patient_of(sample)))))


def _is_of_type(sample: str, wanted: range) -> bool:
    """A name that joins a tumour's barcode to its normal's stands for the tumour."""
    types = [kind for _, kind in _TCGA.findall(sample)] if _TCGA.match(sample) else [""]
    return all(kind and int(kind) in wanted for kind in types)
