rule translate:
    input:
        unpack(system_parts),
        testset=rules.build_set.output,
    output:
        directory("<study>/runs/{direction}/{system}/seed-{seed}/{set}/translations"),
    log:
        "<study>/logs/translate/{direction}/{system}/seed-{seed}/{set}.log",
    priority: 1
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        gpu=0,
    params:
        decoder=decoding_options,
        variants=variants,
        marian_bin=untracked(CONFIG.marian_bin),
    shell:
        "casemt step evaluate.translate --method {input.method:q} --model {input.model:q}"
        " --restorer {input.restorer:q} --decoder {params.decoder:q} --testset {input.testset:q}"
        " --variants {params.variants:q} --marian-bin {params.marian_bin:q}"
        " --threads {threads} --gpus {resources.gpu} --out {output:q} --log {log:q}"


rule score:
    input:
        translations=rules.translate.output,
        testset=rules.build_set.output,
    output:
        values="<study>/runs/{direction}/{system}/seed-{seed}/{set}/quality.json",
        resampled="<study>/runs/{direction}/{system}/seed-{seed}/{set}/bootstrap.npz",
    log:
        "<study>/logs/score/{direction}/{system}/seed-{seed}/{set}.log",
    priority: 1
    conda:
        ENVIRONMENT
    params:
        with_case=setting("case" in CONFIG.metrics),
    shell:
        "casemt step evaluate.score --translations {input.translations:q}"
        " --testset {input.testset:q} --with-case {params.with_case}"
        " --out {output.values:q} --resampled {output.resampled:q} --log {log:q}"


rule time_decoding:
    input:
        unpack(system_parts),
        testset=rules.build_set.output,
    output:
        "<study>/runs/{direction}/{system}/seed-{seed}/{set}/timing.json",
    log:
        "<study>/logs/time_decoding/{direction}/{system}/seed-{seed}/{set}.log",
    priority: -1
    conda:
        ENVIRONMENT
    # Snakemake cuts this down to all the cores there are, so that nothing runs beside it.
    threads: 4096
    resources:
        gpu=0,
    params:
        decoder=decoding_options,
        variants=variants,
        timing=setting(CONFIG.timing.model_dump(exclude={"seeds"})),
        marian_bin=untracked(CONFIG.marian_bin),
    shell:
        "casemt step evaluate.time_decoding --method {input.method:q} --model {input.model:q}"
        " --restorer {input.restorer:q} --decoder {params.decoder:q} --testset {input.testset:q}"
        " --variants {params.variants:q} --timing {params.timing:q}"
        " --marian-bin {params.marian_bin:q} --gpus {resources.gpu} --out {output:q} --log {log:q}"


rule comet:
    input:
        translations=rules.translate.output,
        testset=rules.build_set.output,
    output:
        "<study>/runs/{direction}/{system}/seed-{seed}/{set}/comet.json",
    log:
        "<study>/logs/comet/{direction}/{system}/seed-{seed}/{set}.log",
    conda:
        ENVIRONMENT
    resources:
        gpu=0,
    params:
        settings=setting(CONFIG.comet),
    shell:
        "casemt step evaluate.comet --translations {input.translations:q}"
        " --testset {input.testset:q} --settings {params.settings:q} --threads {threads}"
        " --gpus {resources.gpu} --out {output:q} --log {log:q}"
