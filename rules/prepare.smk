rule fit:
    input:
        shards=shards,
        checked=filter_statistics,
    output:
        directory("<study>/prepared/{direction}/{system}/method"),
    log:
        "<study>/logs/fit/{direction}/{system}.log",
    conda:
        ENVIRONMENT
    params:
        text=text,
        settings=method_settings,
        case_sample=setting(CONFIG.case_sample),
        subword_sample=CONFIG.subword_sample,
        marian_bin=untracked(CONFIG.marian_bin),
    shell:
        "casemt step prepare.fit --shards {input.shards:q} --text {params.text:q}"
        " --settings {params.settings:q} --case-sample {params.case_sample}"
        " --subword-sample {params.subword_sample} --marian-bin {params.marian_bin:q}"
        " --out {output:q} --log {log:q}"


rule fit_restorer:
    input:
        shards=shards,
        checked=filter_statistics,
    output:
        directory("<study>/prepared/{direction}/restorer"),
    log:
        "<study>/logs/fit_restorer/{direction}.log",
    conda:
        ENVIRONMENT
    params:
        text=text,
        case_sample=setting(CONFIG.case_sample),
    shell:
        "casemt step prepare.fit_restorer --shards {input.shards:q} --text {params.text:q}"
        " --case-sample {params.case_sample} --out {output:q} --log {log:q}"


rule encode:
    input:
        shard=one_shard,
        method=rules.fit.output,
    output:
        temp(directory("<study>/prepared/{direction}/{system}/encoded/{shard}")),
    log:
        "<study>/logs/encode/{direction}/{system}/{shard}.log",
    conda:
        ENVIRONMENT
    params:
        text=text,
    shell:
        "casemt step prepare.encode --shard {input.shard:q} --method {input.method:q}"
        " --text {params.text:q} --out {output:q} --log {log:q}"


rule assemble:
    input:
        encoded=encoded_shards,
        method=rules.fit.output,
        dev="<study>/sets/{direction}/dev",
    output:
        directory("<study>/prepared/{direction}/{system}/corpus"),
    log:
        "<study>/logs/assemble/{direction}/{system}.log",
    conda:
        ENVIRONMENT
    shell:
        "casemt step prepare.assemble --encoded {input.encoded:q} --method {input.method:q}"
        " --dev {input.dev:q} --out {output:q} --log {log:q}"


rule screen_direction:
    input:
        unpack(screened_parts),
    output:
        "<study>/prepared/{direction}/screen.json",
    log:
        "<study>/logs/screen/{direction}.log",
    conda:
        ENVIRONMENT
    params:
        systems=screened_names,
        variants=variants,
    shell:
        "casemt step screen.measure --methods {input.methods:q} --systems {params.systems:q}"
        " --restorer {input.restorer:q} --sets {input.sets:q} --variants {params.variants:q}"
        " --out {output:q} --log {log:q}"


rule screen:
    input:
        collect(rules.screen_direction.output, direction=PLAN.directions),
    output:
        tables=directory("<study>/screen"),
        values="<study>/screen.tsv",
    log:
        "<study>/logs/screen.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        synthetic=setting([d for d in PLAN.directions if PLAN.is_synthetic(d)]),
    shell:
        "casemt step screen.tabulate --measured {input:q} --synthetic {params.synthetic:q}"
        " --values {output.values:q} --out {output.tables:q} --log {log:q}"
