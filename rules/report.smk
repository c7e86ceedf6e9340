rule collect:
    input:
        measures(PLAN.evaluations()),
        training_records(),
        rules.data.output,
    output:
        scores=report("<study>/scores.tsv", category="Scores", labels={"table": "All scores"}),
        study="<study>/study.json",
        others=multiext(
            "<study>/",
            "significance.tsv",
            "training.tsv",
            "curves.tsv",
            "examples.tsv",
            "sentences.tsv",
        ),
    log:
        "<study>/logs/collect.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        plan=setting(PLAN.portable()),
    shell:
        "casemt step collect.results --plan {params.plan:q} --out {output.scores:q} --log {log:q}"


rule tables:
    input:
        scores=rules.collect.output.scores,
        others=[rules.collect.output.study, *rules.collect.output.others],
    output:
        report(
            directory("<study>/tables"),
            patterns=["{name}.csv"],
            category="Tables",
            labels={"table": "{name}"},
        ),
    log:
        "<study>/logs/tables.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=code_digest("report"),
    shell:
        "casemt step publish.tables --scores {input.scores:q} --out {output:q} --log {log:q}"


rule page:
    input:
        scores=rules.collect.output.scores,
        others=[rules.collect.output.study, *rules.collect.output.others],
    output:
        page=report("<study>/report.html", category="Report", labels={"page": "Findings"}),
        plots=report(
            directory("<study>/plots"),
            patterns=["{name}.png"],
            category="Plots",
            labels={"plot": "{name}"},
        ),
    log:
        "<study>/logs/page.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=code_digest("report"),
    shell:
        "casemt step publish.page --scores {input.scores:q} --plots {output.plots:q}"
        " --out {output.page:q} --log {log:q}"


rule export:
    input:
        unpack(system_parts),
        measures=run_measures,
    output:
        directory("<study>/export/{direction}/{system}/seed-{seed}"),
    log:
        "<study>/logs/export/{direction}/{system}/seed-{seed}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        decoder=decoding_options,
        description=description,
    shell:
        "casemt step export.export --method {input.method:q} --model {input.model:q}"
        " --restorer {input.restorer:q} --decoder {params.decoder:q} --measures {input.measures:q}"
        " --description {params.description:q} --out {output:q} --log {log:q}"
