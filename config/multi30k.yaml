# Real data on a laptop CPU: Multi30k's English-German image captions (Elliott et al. 2016).
# The data is for non-commercial use. docs/study/ has the results, and what the run costs.
name: multi30k
pairs:
  en-de:
    directions: [en-de]
    train:
      - files:
          en: https://raw.githubusercontent.com/multi30k/dataset/master/data/task1/raw/train.en.gz
          de: https://raw.githubusercontent.com/multi30k/dataset/master/data/task1/raw/train.de.gz
    dev: &val
      files:
        en: https://raw.githubusercontent.com/multi30k/dataset/master/data/task1/raw/val.en.gz
        de: https://raw.githubusercontent.com/multi30k/dataset/master/data/task1/raw/val.de.gz
    test:
      test_2016_flickr:
        sample: 500 # half of it, since a model that loops is slow to test
        files:
          en: https://raw.githubusercontent.com/multi30k/dataset/master/data/task1/raw/test_2016_flickr.en.gz
          de: https://raw.githubusercontent.com/multi30k/dataset/master/data/task1/raw/test_2016_flickr.de.gz
      # To choose between systems without looking at the test set, use this in its place:
      # val: {<<: *val, sample: 300}
systems:
  - raw
  - truecase
  - recase
  - factors
  - berard
  - etchegoyhen
  - marker
  - raw+aug
  - berard+aug
  - etchegoyhen+aug
  - marker+aug
  - marker-native+aug
  - inca+aug
  - relative2+aug
  - etchegoyhen-mixed+aug
  - inca-mixed+aug
  - marker-mixed+aug
  - raw+restore
  - relative2-tuned+aug
methods:
  # The best earlier methods get the augmentation that relative2 has by default.
  etchegoyhen-mixed:
    from: etchegoyhen
    augment: &mixed {mostly-upper: 33, shouted: 33, random: 33}
  inca-mixed: {from: inca, augment: *mixed}
  marker-mixed: {from: marker, augment: *mixed}
  relative2-tuned: {from: relative2, start: raw}
restorer: {emphasis: true} # the shouted variant has emphasis, and no keywords
seeds: [1, 2]
train_size: 20000 # of 29,000
recipe: cpu-small
vocab_size: 2000 # on a CPU, the output layer takes most of the time
timing: {lines: 50, repeats: 2}
checksums:
  https://raw.githubusercontent.com/multi30k/dataset/master/data/task1/raw/train.en.gz:
    sha256:d79cfa999dd4c51d2cb42499b6796d5a882c3a8a961923c25a898c90f8bbd56f
  https://raw.githubusercontent.com/multi30k/dataset/master/data/task1/raw/train.de.gz:
    sha256:726e39b2fa9eb9ffb6dc763fb35a179f80fae06ffc5d28b6ace5faa883de28a6
  https://raw.githubusercontent.com/multi30k/dataset/master/data/task1/raw/val.en.gz:
    sha256:14f7d25ddd868909a9213e361768460edcacdd6ab9d1e77b92560dc10c10dc28
  https://raw.githubusercontent.com/multi30k/dataset/master/data/task1/raw/val.de.gz:
    sha256:f0cba2f995189cf5770f29a8a9a537a3ad3f51657ad873405082ff6863a5e75a
  https://raw.githubusercontent.com/multi30k/dataset/master/data/task1/raw/test_2016_flickr.en.gz:
    sha256:611d361c6334bc7246101d48097c13cf5c4413c5befc793cc629934359d532d9
  https://raw.githubusercontent.com/multi30k/dataset/master/data/task1/raw/test_2016_flickr.de.gz:
    sha256:9204244e408ccb38d2a55cfcd344df15005fc42a07a6e55ca6c52b6ababb8cc8
