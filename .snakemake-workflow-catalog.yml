usage:
  mandatory-flags:
    desc: Install casemt into Snakemake's environment first, with `pip install .`
    flags: --cores all
  software-stack-deployment:
    conda: false
    apptainer: false
    apptainer+conda: false
  report: true
