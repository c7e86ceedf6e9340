# One model is prepared before the next, so that the first trains while the others are encoded.
PRIORITY = {model: 3 - number / len(PLAN.models) for number, model in enumerate(PLAN.models)}


rule fit:
    input:
        inputs_of(JOBS.fit),
    output:
        directory(at(AT.method)),
    log:
        log_of(JOBS.fit),
    priority: lambda wildcards: PRIORITY[wildcards.direction, wildcards.system]
    conda:
        ENVIRONMENT
    params:
        step=step_of(JOBS.fit),
        job=order_of(JOBS.fit),
    shell:
        STEP


rule fit_restorer:
    input:
        inputs_of(JOBS.fit_restorer),
    output:
        directory(at(AT.restorer)),
    log:
        log_of(JOBS.fit_restorer),
    conda:
        ENVIRONMENT
    params:
        step=step_of(JOBS.fit_restorer),
        job=order_of(JOBS.fit_restorer),
    shell:
        STEP


rule encode:
    input:
        inputs_of(JOBS.encode),
    output:
        temp(directory(at(AT.encoded))),
    log:
        log_of(JOBS.encode),
    priority: lambda wildcards: PRIORITY[wildcards.direction, wildcards.system]
    conda:
        ENVIRONMENT
    params:
        step=step_of(JOBS.encode),
        job=order_of(JOBS.encode),
    shell:
        STEP


rule assemble:
    input:
        inputs_of(JOBS.assemble),
    output:
        directory(at(AT.corpus)),
    log:
        log_of(JOBS.assemble),
    priority: 4
    conda:
        ENVIRONMENT
    params:
        step=step_of(JOBS.assemble),
        job=order_of(JOBS.assemble),
    shell:
        STEP


rule screen_direction:
    input:
        inputs_of(JOBS.screen_direction),
    output:
        at(AT.screened),
    log:
        log_of(JOBS.screen_direction),
    conda:
        ENVIRONMENT
    params:
        step=step_of(JOBS.screen_direction),
        job=order_of(JOBS.screen_direction),
    shell:
        STEP


rule screen:
    input:
        inputs_of(JOBS.screen),
    output:
        tables=update(directory(at(AT.screen))),
        values=at(AT.screen_values),
    log:
        log_of(JOBS.screen),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        step=step_of(JOBS.screen),
        job=order_of(JOBS.screen),
    shell:
        STEP
