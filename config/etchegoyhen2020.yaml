# Etchegoyhen and Gete 2020, on WMT17. It needs GPUs: docs/papers.md has the cost, and each
# departure from the paper.
name: etchegoyhen2020
published: etchegoyhen2020
pairs:
  en-de:
    train:
      - preprocessed: true
        files:
          en: http://data.statmt.org/wmt17/translation-task/preprocessed/de-en/corpus.tc.en.gz
          de: http://data.statmt.org/wmt17/translation-task/preprocessed/de-en/corpus.tc.de.gz
    dev:
      preprocessed: true
      files:
        en: http://data.statmt.org/wmt17/translation-task/preprocessed/de-en/dev.tgz::newstest2016.tc.en
        de: http://data.statmt.org/wmt17/translation-task/preprocessed/de-en/dev.tgz::newstest2016.tc.de
    test:
      newstest2017: {sacrebleu: wmt17}
      opensubtitles: {mtdata: OPUS-opensubtitles-v2018-deu-eng, sample: 10000, seed: 1}
      globalvoices: {mtdata: OPUS-globalvoices-v2017q3-deu-eng, titles: true}
    shards: 8
  en-tr:
    train:
      - preprocessed: true
        files:
          en: http://data.statmt.org/wmt17/translation-task/preprocessed/tr-en/corpus.tc.en.gz
          tr: http://data.statmt.org/wmt17/translation-task/preprocessed/tr-en/corpus.tc.tr.gz
    dev:
      preprocessed: true
      files:
        en: http://data.statmt.org/wmt17/translation-task/preprocessed/tr-en/dev.tgz::newstest2016.tc.en
        tr: http://data.statmt.org/wmt17/translation-task/preprocessed/tr-en/dev.tgz::newstest2016.tc.tr
    test:
      newstest2017: {sacrebleu: wmt17}
      opensubtitles: {mtdata: OPUS-opensubtitles-v2018-eng-tur, sample: 10000, seed: 1}
      globalvoices: {mtdata: OPUS-globalvoices-v2017q3-eng-tur, titles: true}
    marian: {valid-freq: 1500u, save-freq: 1499u}
systems: [raw, recase, truecase, etchegoyhen, factors]
labels: {raw: RAW, recase: LRC, truecase: MTC, etchegoyhen: ILC, factors: CFT}
variants: [original]
tokenizer: moses-wmt
segmenter: subword-nmt
vocab_size: 30000
subword_sample: 6000000
recipe: transformer-base
timing: {lines: 1000}
