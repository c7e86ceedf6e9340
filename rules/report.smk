from casemt.study.layout import STUDY_FILES

# Users keep files of their own in these folders, so update() stops Snakemake from deleting them.


rule collect:
    input:
        inputs_of(JOBS.collect),
    output:
        scores=report(
            str(AT.table(STUDY_FILES[0])), category="Scores", labels={"table": "All scores"}
        ),
        others=[str(AT.table(name)) for name in STUDY_FILES[1:]],
    log:
        log_of(JOBS.collect),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        step=step_of(JOBS.collect),
        job=order_of(JOBS.collect),
    shell:
        STEP


rule tables:
    input:
        inputs_of(JOBS.tables),
    output:
        report(
            update(directory(at(AT.tables))),
            patterns=["{name}.csv"],
            category="Tables",
            labels={"table": "{name}"},
        ),
    log:
        log_of(JOBS.tables),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        step=step_of(JOBS.tables),
        job=order_of(JOBS.tables),
    shell:
        STEP


rule page:
    input:
        inputs_of(JOBS.page),
    output:
        page=report(at(AT.page), category="Report", labels={"page": "Findings"}),
        plots=report(
            update(directory(at(AT.plots))),
            patterns=["{name}.png"],
            category="Plots",
            labels={"plot": "{name}"},
        ),
    log:
        log_of(JOBS.page),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        step=step_of(JOBS.page),
        job=order_of(JOBS.page),
    shell:
        STEP


rule export:
    input:
        inputs_of(JOBS.export),
    output:
        update(directory(at(AT.export))),
    log:
        log_of(JOBS.export),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        step=step_of(JOBS.export),
        job=order_of(JOBS.export),
    shell:
        STEP
