# One check for each distinct set of training options. A single one that trainings took as
# ancient() would not do: whenever it reran, Snakemake would overlook every change downstream.
rule check:
    output:
        "<study>/checks/{setup}.json",
    log:
        "<study>/logs/check/{setup}.log",
    priority: 10
    conda:
        ENVIRONMENT
    resources:
        gpu=0,
    params:
        setup=setup,
        marian_bin=untracked(CONFIG.marian_bin),
    shell:
        "casemt step train.check --setup {params.setup:q} --marian-bin {params.marian_bin:q}"
        " --gpus {resources.gpu} --out {output:q} --log {log:q}"


rule train:
    input:
        corpus=rules.assemble.output,
        method=rules.fit.output,
        checked=check_of,
    output:
        model="<study>/runs/{direction}/{system}/seed-{seed}/model.npz",
        record="<study>/runs/{direction}/{system}/seed-{seed}/training.json",
    log:
        "<study>/logs/train/{direction}/{system}/seed-{seed}.log",
    benchmark:
        "<study>/logs/train/{direction}/{system}/seed-{seed}.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        gpu=0,
    params:
        name=method_name,
        options=training_options,
        marian_bin=untracked(CONFIG.marian_bin),
    shell:
        "casemt step train.train --corpus {input.corpus:q} --method {input.method:q}"
        " --name {params.name} --options {params.options:q} --seed {wildcards.seed}"
        " --marian-bin {params.marian_bin:q} --threads {threads} --gpus {resources.gpu}"
        " --model {output.model:q} --record {output.record:q} --log {log:q}"
