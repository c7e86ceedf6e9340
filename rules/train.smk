rule train:
    """Train one model. Its checkpoints are no output, because Snakemake would delete them."""
    input:
        corpus=rules.assemble.output.corpus,
        method=rules.fit.output.method,
        trial=trial_of_training,
    output:
        model="<results>/runs/{direction}/{system}/seed-{seed}/model.npz",
        summary="<results>/runs/{direction}/{system}/seed-{seed}/training.json",
    log:
        "<results>/logs/train/{direction}/{system}/seed-{seed}.log",
    benchmark:
        "<results>/logs/train/{direction}/{system}/seed-{seed}.tsv"
    priority: 4
    conda:
        "../envs/environment.yaml"
    threads: 1
    resources:
        gpu=0,
    params:
        options=marian_options,
        peers=untracked(trainings_with_fitted_batches),
        external_inputs=files_in_marian_options,
    shell:
        step("train.train")
