import warnings

import numpy as np
import pandas as pd
import pytest
from cohorts import Toy

import admire_bridge as ab

LESION_HEADER = (
    "Unique Name\tDescriptor\tWide Peak Limits\tPeak Limits\tRegion Limits\tq values\t"
    "Residual q values after removing segments shared with higher peaks\tBroad or Focal\t"
    "Amplitude Threshold\ts0\ts1\t\n"
)


@pytest.fixture(scope="session")
def analyse():
    """Analyse a Toy, with a gene of 100 kb in every megabase and bands of 10 Mb."""
    genes = pd.DataFrame(
        [
            (chrom, mb * 10**6 + 400_001, mb * 10**6 + 500_000, f"G{chrom}_{mb}")
            for chrom in "1234"
            for mb in range(100)
        ],
        columns=["chrom", "start", "end", "gene"],
    )
    bands = pd.DataFrame(
        [
            (chrom, n * 10**7 + 1, (n + 1) * 10**7, f"{'pq'[n > 4]}{n + 10}", "gneg")
            for chrom in "1234"
            for n in range(10)
        ],
        columns=["chrom", "start", "end", "band", "stain"],
    )

    def analyse(toy, annotated=True, unsegmented=False, **options):
        defaults = {"fwer": 0.001, "resamples": 40, "center": "none", "join": 0}
        defaults |= {"annotation": genes, "bands": bands} if annotated else {}
        defaults |= {} if unsegmented else {"markers": toy.markers}
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ab.AdmireWarning)
            data = toy.matrix(noise=0.1) if unsegmented else toy.segments()
            return ab.admire(data, **(defaults | options))

    return analyse


@pytest.fixture(scope="session")
def toy():
    return (
        Toy()
        .add(1, 20, 22, 1.0, np.arange(15))
        .add(2, 60, 61, -2.0, np.arange(10, 25))
        .add(3, 0, 100, -0.5, np.arange(25))
        .add(4, 30, 32, 0.4, np.arange(20, 40))
    )


@pytest.fixture(scope="session")
def result(analyse, toy):
    return analyse(toy)


@pytest.fixture
def gistic_folder(tmp_path):
    """Write all_lesions for peaks given as (Amplification or Deletion, band, wide, narrow)."""

    def write(*peaks):
        rows = [
            f"{kind} Peak {n:2}\t{band}  \t{wide}(probes 1:2) \t{narrow}(probes 1:2) \t"
            f"{wide}(probes 1:2)\t0.01\t  0.02\t\t0: t<0.1; 1: 0.1<t< 0.9; 2: t>0.9\t0\t1\t\n"
            for n, (kind, band, wide, narrow) in enumerate(peaks, 1)
        ]
        folder = tmp_path / "theirs"
        folder.mkdir(exist_ok=True)
        (folder / "all_lesions.conf_75.txt").write_text(LESION_HEADER + "".join(rows))
        return folder

    return write


@pytest.fixture(scope="session")
def glioma(shared):
    from gistic_comparison import GISTIC, analysed

    return analysed("glioma"), ab.read_gistic(GISTIC["glioma"])


@pytest.fixture(scope="session")
def laml(shared):
    from gistic_comparison import GISTIC, analysed

    return analysed("laml"), ab.read_gistic(GISTIC["laml"])
