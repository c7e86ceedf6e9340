rule download:
    input:
        local_files,
    output:
        "<study>/downloads/{langs}/{source}.json",
    log:
        "<study>/logs/download/{langs}/{source}.log",
    priority: 5
    localrule: True
    conda:
        ENVIRONMENT
    params:
        source=source_json,
        downloader=untracked(PLAN.downloader),
    shell:
        "casemt step sources.download --source {params.source:q} --langs {wildcards.langs}"
        " --downloader {params.downloader:q} --out {output:q} --log {log:q}"


rule download_language_model:
    output:
        "<study>/downloads/language-model.json",
    log:
        "<study>/logs/download/language-model.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        url=lambda wildcards: CONFIG.filter.language_model,
        downloader=untracked(PLAN.downloader),
    shell:
        "casemt step sources.download_file --url {params.url:q}"
        " --downloader {params.downloader:q} --out {output:q} --log {log:q}"


rule build_set:
    input:
        set_download,
    output:
        directory("<study>/sets/{direction}/{set}"),
    log:
        "<study>/logs/build_set/{direction}/{set}.log",
    # A set that does not load should stop the run before anything expensive starts.
    priority: 10
    conda:
        ENVIRONMENT
    params:
        source=set_source_json,
        variants=variants,
        downloader=untracked(PLAN.downloader),
    shell:
        "casemt step sets.build --source {params.source:q} --direction {wildcards.direction}"
        " --variants {params.variants:q} --downloader {params.downloader:q}"
        " --out {output:q} --log {log:q}"


rule read:
    input:
        "<study>/downloads/{pair}/{source}.json",
    output:
        directory("<study>/data/{pair}/read/{source}"),
    log:
        "<study>/logs/read/{pair}/{source}.log",
    conda:
        ENVIRONMENT
    params:
        source=source_json,
        shards=shard_count,
        downloader=untracked(PLAN.downloader),
    shell:
        "casemt step sources.read --source {params.source:q} --pair {wildcards.pair}"
        " --shards {params.shards} --downloader {params.downloader:q}"
        " --out {output:q} --log {log:q}"


rule length_model:
    input:
        corpora,
    output:
        directory("<study>/data/{pair}/length-model"),
    log:
        "<study>/logs/length_model/{pair}.log",
    conda:
        ENVIRONMENT
    params:
        shards=shard_count,
    shell:
        "casemt step filtering.length_model --corpora {input:q} --pair {wildcards.pair}"
        " --shards {params.shards} --out {output:q} --log {log:q}"


rule filter:
    input:
        corpora=corpora,
        length_model=length_model,
        language_model=language_model,
        excluded=excluded_sets,
    output:
        directory("<study>/data/{pair}/filtered/{shard}"),
    log:
        "<study>/logs/filter/{pair}/{shard}.log",
    conda:
        ENVIRONMENT
    params:
        settings=setting(CONFIG.filter.model_dump(exclude={"margin"}, exclude_defaults=True)),
        downloader=untracked(PLAN.downloader),
    shell:
        "casemt step filtering.filter_shard --corpora {input.corpora:q} --pair {wildcards.pair}"
        " --shard {wildcards.shard} --settings {params.settings:q}"
        " --length-model {input.length_model:q} --excluded {input.excluded:q}"
        " --downloader {params.downloader:q} --out {output:q} --log {log:q}"


rule margin:
    input:
        rules.filter.output,
    output:
        directory("<study>/data/{pair}/aligned/{shard}"),
    log:
        "<study>/logs/margin/{pair}/{shard}.log",
    conda:
        ENVIRONMENT
    resources:
        gpu=0,
    params:
        settings=setting(CONFIG.filter.margin),
    shell:
        "casemt step filtering.margin --shard {input:q} --settings {params.settings:q}"
        " --gpus {resources.gpu} --out {output:q} --log {log:q}"


rule filter_statistics:
    input:
        corpora=corpora,
        shards=shards,
    output:
        "<study>/data/{pair}/statistics.json",
    log:
        "<study>/logs/filter_statistics/{pair}.log",
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        "casemt step filtering.statistics --corpora {input.corpora:q} --shards {input.shards:q}"
        " --pair {wildcards.pair} --out {output:q} --log {log:q}"


rule overlap:
    input:
        shards=shards,
        sets=pair_sets,
    output:
        "<study>/data/{pair}/overlap.json",
    log:
        "<study>/logs/overlap/{pair}.log",
    conda:
        ENVIRONMENT
    shell:
        "casemt step filtering.overlap --shards {input.shards:q} --sets {input.sets:q}"
        " --pair {wildcards.pair} --out {output:q} --log {log:q}"


rule data:
    input:
        all_data(),
    output:
        filter="<study>/filter.tsv",
        samples="<study>/filter-samples.tsv",
        overlap="<study>/overlap.tsv",
    log:
        "<study>/logs/data.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        pairs=setting(list(CONFIG.pairs)),
        folder=subpath(output.filter, parent=True),
    shell:
        "casemt step collect.data --root {params.folder:q} --pairs {params.pairs:q}"
        " --out {params.folder:q} --log {log:q}"
