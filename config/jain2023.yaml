# Jain et al. 2023, on WMT22. It needs GPUs: docs/papers.md has the cost, and each departure from
# the paper.
name: jain2023
published: jain2023
pairs:
  en-de:
    train:
      - mtdata: Statmt-europarl-10-deu-eng
      - mtdata: ParaCrawl-paracrawl-9-eng-deu
      - mtdata: Statmt-commoncrawl_wmt13-1-deu-eng
      - mtdata: Statmt-news_commentary-16-deu-eng
      - mtdata: Statmt-wikititles-3-deu-eng
      - mtdata: Facebook-wikimatrix-1-deu-eng
      - mtdata: Tilde-eesc-2017-deu-eng
      - mtdata: Tilde-ema-2016-deu-eng
      - mtdata: Tilde-airbaltic-1-deu-eng
      - mtdata: Tilde-czechtourism-1-deu-eng
      - mtdata: Tilde-ecb-2017-deu-eng
      - mtdata: Tilde-rapid-2016-deu-eng
      - mtdata: Tilde-rapid-2019-deu-eng
    dev: {sacrebleu: wmt21, references: [A]}
    test:
      wmt22: {sacrebleu: wmt22, references: [A, B]}
    # The paper augments the two earlier methods for German alone.
    systems: [raw, raw+aug, berard, berard+aug, etchegoyhen, etchegoyhen+aug, marker, marker+aug]
    shards: 96
  en-ja:
    train:
      - mtdata: KECL-paracrawl-3-eng-jpn
      - mtdata: Statmt-news_commentary-16-eng-jpn
      - mtdata: Statmt-wikititles-3-jpn-eng
      - mtdata: Facebook-wikimatrix-1-eng-jpn
      - mtdata: Statmt-ted-wmt20-eng-jpn
      - mtdata: StanfordNLP-jesc_train-1-eng-jpn
      - mtdata: Phontron-kftt_train-1-eng-jpn
    dev: {sacrebleu: wmt21, references: [A]}
    test:
      wmt22: {sacrebleu: wmt22}
  en-ru:
    train:
      - mtdata: ParaCrawl-paracrawl-1_bonus-eng-rus
      - mtdata: Statmt-commoncrawl_wmt13-1-rus-eng
      - mtdata: Statmt-news_commentary-16-eng-rus
      - mtdata: Statmt-yandex-wmt22-eng-rus
      - mtdata: Statmt-wikititles-3-rus-eng
      - mtdata: OPUS-unpc-v1.0-eng-rus
      - mtdata: Facebook-wikimatrix-1-eng-rus
      - mtdata: Tilde-airbaltic-1-eng-rus
      - mtdata: Tilde-czechtourism-1-eng-rus
      - mtdata: Tilde-worldbank-1-eng-rus
    dev: {sacrebleu: wmt21, references: [A]}
    test:
      wmt22: {sacrebleu: wmt22}
systems: [raw, raw+aug, berard, etchegoyhen, marker, marker+aug]
labels: # as in the paper, so "our" means Jain et al.
  raw: no case encoding
  raw+aug: no case encoding + our data augment
  berard: Berard et al.
  berard+aug: Berard et al. + our data augment
  etchegoyhen: Etchegoyhen and Gete
  etchegoyhen+aug: Etchegoyhen and Gete + our data augment
  marker: our case encoding
  marker+aug: our case encoding + our data augment
variants: [original, upper, lower, title]
methods:
  berard: {segmenter: spm-bpe}
  etchegoyhen: {segmenter: spm-bpe}
vocab_size: 32000
subword_sample: 1000000
recipe: transformer-big
shards: 12
filter:
  language_model: https://dl.fbaipublicfiles.com/fasttext/supervised-models/lid.176.bin
  language_chunks: true
  # The paper's filter also has the margin rule. It needs casemt's margin extra, and days of GPU:
  # margin: {model: sentence-transformers/LaBSE}
timing: {lines: null, repeats: 3}
# For Table 12's COMET column; it downloads a model from Hugging Face that may need a login:
# metrics: [case, comet]
