rule check:
    input:
        sets_of(PLAN.directions),
    output:
        "<study>/check.json",
    log:
        "<study>/logs/check.log",
    priority: 10
    conda:
        ENVIRONMENT
    resources:
        gpu=0,
    params:
        setups=setups,
        marian_bin=setting(CONFIG.marian_bin),
    shell:
        "casemt step train.check --setups {params.setups:q} --marian-bin {params.marian_bin:q}"
        " --gpus {resources.gpu} --out {output:q} --log {log:q}"


rule train:
    input:
        corpus=rules.assemble.output,
        method=rules.fit.output,
        # Training waits for the check, but a new check is no reason to train again.
        checked=ancient("<study>/check.json"),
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
