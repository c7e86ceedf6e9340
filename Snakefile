include: "rules/internals.smk"
include: "rules/common.smk"
include: "rules/data.smk"
include: "rules/prepare.smk"
include: "rules/train.smk"
include: "rules/evaluate.smk"
include: "rules/report.smk"


rule report:
    default_target: True
    input:
        lambda wildcards: outputs_of(JOBS.report()),
