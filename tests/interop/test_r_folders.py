def test_pipeline_folders_are_read_from_r(shared, rscript, tmp_path):
    code = f"""
    for (name in c("cnvkit_with_normals", "cnv_facets", "oncoanalyser")) {{
        segments <- importSegments(file.path("{shared}", "cases", "folders", name))
        cat(length(unique(segments$sample)), "")
    }}
    result <- admire(file.path("{shared}", "cases/segments/patient_column.tsv"), resamples = 0)
    cat(length(cnvEvents(result)))
    """
    assert rscript(code, tmp_path).split() == ["3", "4", "3", "0"]
