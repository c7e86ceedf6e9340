from casemt.study.layout import DATA_TABLES


rule download:
    input:
        inputs_of(JOBS.download),
    output:
        at(AT.download),
    log:
        log_of(JOBS.download),
    priority: 5
    localrule: True
    conda:
        ENVIRONMENT
    params:
        step=step_of(JOBS.download),
        job=order_of(JOBS.download),
    shell:
        STEP


rule download_language_model:
    input:
        inputs_of(JOBS.download_language_model),
    output:
        at(AT.language_model),
    log:
        log_of(JOBS.download_language_model),
    priority: 5
    localrule: True
    conda:
        ENVIRONMENT
    params:
        step=step_of(JOBS.download_language_model),
        job=order_of(JOBS.download_language_model),
    shell:
        STEP


rule build_set:
    input:
        inputs_of(JOBS.build_set),
    output:
        directory(at(AT.set)),
    log:
        log_of(JOBS.build_set),
    # A set that does not load should stop the run before anything expensive starts.
    priority: 10
    conda:
        ENVIRONMENT
    params:
        step=step_of(JOBS.build_set),
        job=order_of(JOBS.build_set),
    shell:
        STEP


rule own_variant:
    input:
        inputs_of(JOBS.own_variant),
    output:
        at(AT.own_variant),
    log:
        log_of(JOBS.own_variant),
    priority: 10
    localrule: True
    conda:
        ENVIRONMENT
    params:
        step=step_of(JOBS.own_variant),
        job=order_of(JOBS.own_variant),
    shell:
        STEP


rule read:
    input:
        inputs_of(JOBS.read),
    output:
        directory(at(AT.read)),
    log:
        log_of(JOBS.read),
    conda:
        ENVIRONMENT
    # A pair with many shards has large files, which several cores share.
    threads: lambda wildcards: min(16, max(1, PLAN.shards(wildcards.pair) // 4))
    params:
        step=step_of(JOBS.read),
        job=order_of(JOBS.read),
    shell:
        STEP


rule length_model:
    input:
        inputs_of(JOBS.length_model),
    output:
        directory(at(AT.length_model)),
    log:
        log_of(JOBS.length_model),
    conda:
        ENVIRONMENT
    params:
        step=step_of(JOBS.length_model),
        job=order_of(JOBS.length_model),
    shell:
        STEP


rule hold_out:
    input:
        inputs_of(JOBS.hold_out),
    output:
        at(AT.held_out),
    log:
        log_of(JOBS.hold_out),
    conda:
        ENVIRONMENT
    params:
        step=step_of(JOBS.hold_out),
        job=order_of(JOBS.hold_out),
    shell:
        STEP


rule filter:
    input:
        inputs_of(JOBS.filter),
    output:
        directory(at(AT.filtered)),
    log:
        log_of(JOBS.filter),
    conda:
        ENVIRONMENT
    params:
        step=step_of(JOBS.filter),
        job=order_of(JOBS.filter),
    shell:
        STEP


rule margin:
    input:
        inputs_of(JOBS.margin),
    output:
        directory(at(AT.aligned)),
    log:
        log_of(JOBS.margin),
    conda:
        ENVIRONMENT
    resources:
        gpu=0,
    params:
        step=step_of(JOBS.margin),
        job=order_of(JOBS.margin),
    shell:
        STEP_ON_DEVICE


rule filter_statistics:
    input:
        inputs_of(JOBS.filter_statistics),
    output:
        at(AT.statistics),
    log:
        log_of(JOBS.filter_statistics),
    priority: 5
    localrule: True
    conda:
        ENVIRONMENT
    params:
        step=step_of(JOBS.filter_statistics),
        job=order_of(JOBS.filter_statistics),
    shell:
        STEP


rule overlap:
    input:
        inputs_of(JOBS.overlap),
    output:
        at(AT.overlap),
    log:
        log_of(JOBS.overlap),
    priority: 4
    conda:
        ENVIRONMENT
    params:
        step=step_of(JOBS.overlap),
        job=order_of(JOBS.overlap),
    shell:
        STEP


rule data:
    input:
        inputs_of(JOBS.data),
    output:
        [str(AT.table(name)) for name in DATA_TABLES],
    log:
        log_of(JOBS.data),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        step=step_of(JOBS.data),
        job=order_of(JOBS.data),
    shell:
        STEP
