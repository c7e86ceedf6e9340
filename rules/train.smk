rule check:
    input:
        inputs_of(JOBS.check),
    output:
        at(AT.check),
    log:
        log_of(JOBS.check),
    priority: 10
    conda:
        ENVIRONMENT
    resources:
        gpu=0,
    params:
        step=step_of(JOBS.check),
        job=order_of(JOBS.check),
    shell:
        STEP_ON_DEVICE


rule train:
    input:
        inputs_of(JOBS.train),
    output:
        model=at(AT.model),
        record=at(AT.training),
    log:
        log_of(JOBS.train),
    benchmark:
        log_of(JOBS.train).removesuffix(".log") + ".tsv"
    priority: 4
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        gpu=0,
    params:
        step=step_of(JOBS.train),
        job=order_of(JOBS.train),
    shell:
        STEP_ON_DEVICE
