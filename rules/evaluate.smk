SUPPLIED = {name for name, external in PLAN.config.external.items() if external.translations}


rule translate:
    input:
        inputs_of(JOBS.translate),
    output:
        at(AT.translation),
        at(AT.counts),
    log:
        log_of(JOBS.translate),
    wildcard_constraints:
        system=one_of(run.system for run in PLAN.runs if run.system not in SUPPLIED),
    priority: 1
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        gpu=0,
    params:
        step=step_of(JOBS.translate),
        job=order_of(JOBS.translate),
    shell:
        STEP_ON_DEVICE


rule supply:
    input:
        inputs_of(JOBS.supply),
    output:
        at(AT.translation),
    log:
        log_of(JOBS.supply),
    wildcard_constraints:
        system=one_of(SUPPLIED),
    priority: 10
    localrule: True
    conda:
        ENVIRONMENT
    params:
        step=step_of(JOBS.supply),
        job=order_of(JOBS.supply),
    shell:
        STEP


rule score:
    input:
        inputs_of(JOBS.score),
    output:
        values=at(AT.quality),
        resampled=at(AT.bootstrap),
    log:
        log_of(JOBS.score),
    priority: 1
    conda:
        ENVIRONMENT
    params:
        step=step_of(JOBS.score),
        job=order_of(JOBS.score),
    shell:
        STEP


rule time_decoding:
    input:
        inputs_of(JOBS.time_decoding),
    output:
        at(AT.timing),
    log:
        log_of(JOBS.time_decoding),
    priority: -1
    conda:
        ENVIRONMENT
    # Snakemake cuts this down to all the cores there are, so that nothing runs beside it.
    threads: 4096
    resources:
        gpu=0,
    params:
        step=step_of(JOBS.time_decoding),
        job=order_of(JOBS.time_decoding),
    shell:
        STEP_ON_DEVICE


rule comet:
    input:
        inputs_of(JOBS.comet),
    output:
        at(AT.comet),
    log:
        log_of(JOBS.comet),
    conda:
        ENVIRONMENT
    resources:
        gpu=0,
    params:
        step=step_of(JOBS.comet),
        job=order_of(JOBS.comet),
    shell:
        STEP_ON_DEVICE
