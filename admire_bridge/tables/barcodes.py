"""What the barcodes of TCGA and MSK-IMPACT say about a sample."""

import re

# R turns the hyphens of column names into points.
_TCGA = re.compile(r"(?i)(TCGA[-._]\w{2}[-._][A-Z0-9]{4})(?:[-._](\d\d)(?!\d)|$|[-._])")
_MSK = re.compile(r"(P[-._]\d{7})[-._][TN]\d\d")
_TCGA_NORMAL_TYPES = range(10, 20)
_UP_TO_VIAL, _UP_TO_PORTION = 16, 19


def patient_of(sample: str) -> str | None:
    """The patient's part of a barcode, with hyphens; None for any other name."""
    barcode = _TCGA.match(sample) or _MSK.match(sample)
    return re.sub("[._]", "-", barcode[1].upper()) if barcode else None


def is_tcga_normal(sample: str) -> bool:
    """A name that joins a tumour's barcode to its normal's stands for the tumour."""
    types = [kind for _, kind in _TCGA.findall(sample)] if _TCGA.match(sample) else [""]
    return all(kind and int(kind) in _TCGA_NORMAL_TYPES for kind in types)


def tcga_sample_of(sample: str) -> str | None:
    """Patient and sample type (TCGA-05-4244-01), which all assays of a sample share."""
    barcode = _TCGA.match(sample)
    return f"{patient_of(sample)}-{barcode[2]}" if barcode and barcode[2] else None


def shorter_forms(sample: str) -> list[str]:
    """The name, and each part of its barcode that can stand for it, from the longest on."""
    tcga = tcga_sample_of(sample)
    parts = [sample[:_UP_TO_PORTION], sample[:_UP_TO_VIAL], tcga] if tcga else []
    return list(dict.fromkeys(filter(None, (sample, *parts, patient_of(sample)))))
