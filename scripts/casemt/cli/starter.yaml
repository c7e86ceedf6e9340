# A casemt study. Run it from this folder with: casemt run config.yaml
# Only name and pairs are required. Paths start at the folder you run in.
name: my-study # results go to results/my-study/

pairs:
  en-de:
    directions: [en-de] # default: both
    # These three make synthetic text, so that this file runs as it is. Put your own in their place.
    train:
      - {synthetic: train}
      # - files: {en: corpus/train.en.gz, de: corpus/train.de.gz}
      # - {tsv: corpus/extra.tsv, columns: [de, en]}
      # - tmx: corpus/memory.tmx
      # - mtdata: Statmt-europarl-10-deu-eng
    dev: {synthetic: dev}
    # dev: {files: {en: corpus/dev.en, de: corpus/dev.de}}
    test:
      synthetic: {synthetic: test}
      # mine: {files: {en: corpus/test.en, de: corpus/test.de}}
      # wmt22: {sacrebleu: wmt22, references: [A, B]}

# Methods: raw, truecase, recase, factors, berard, etchegoyhen, marker, marker-native,
# factors-both, inca, relative. Modifiers: +aug, +restore.
systems: [raw, raw+aug, marker+aug, relative+aug, raw+restore]
variants: [original, upper, lower, title]
seeds: [1]

recipe: cpu-small # on GPUs: transformer-base or transformer-big
vocab_size: 4000
# marian: {after: 5e} # Marian's own options, over the recipe's
