# What the rules in this folder look up in the plan. A job with no input of a kind gets an empty list.
from dataclasses import asdict
from casemt.marian.options import files_named
from casemt.study.plan import Run
from casemt.study.rehearsal.folder import FullSize
from casemt.study.systems import Imported, Model, import_behind

PORTABLE = PLAN.portable()


def filter_statistics_of_pair(wildcards):
    return path(rules.filter_statistics.output.statistics, pair=pair_name(wildcards))


def clean_shard(wildcards):
    return clean_shards(wildcards)[int(wildcards.shard)]


def earlier_shards_if_sampled(wildcards):
    return clean_shards(wildcards)[: int(wildcards.shard)] if model_of(wildcards).train_size else []


def encoded_shards(wildcards):
    shards = range(PLAN.shards(wildcards.direction))
    return [path(rules.encode.output.encoded, shard=shard, **wildcards) for shard in shards]


def file_of(model, name, wildcards):
    """Return the `method` or the `model` of a model that is trained here or imported."""
    if isinstance(model, Imported):
        pattern = rules.import_model.output[name]
        return path(pattern, direction=wildcards.direction, origin=model.key)
    if not isinstance(model, Model):
        return []
    pattern = rules.train.output[name]
    return path(pattern, **{**wildcards, "system": model.name})


def method_of_parent(wildcards):
    """Return the parent's method as fitted, which needs no training."""
    if isinstance(parent := model_of(wildcards).start, Model):
        return path(rules.fit.output.method, direction=wildcards.direction, system=parent.name)
    return file_of(parent, "method", wildcards)


def method_of_trained_parent(wildcards):
    return file_of(model_of(wildcards).start, "method", wildcards)


def outdated_models(wildcards):
    run = Run(wildcards.direction, wildcards.system, int(wildcards.seed))
    return LAUNCH.graph.origins.outdated(run)


def model_of_parent(wildcards):
    return file_of(model_of(wildcards).start, "model", wildcards)


def parent_in_trial(wildcards):
    """Return the imported model whose architecture these training options lack."""
    model = PLAN.setups[wildcards.setup]
    if not ((imported := import_behind(model)) and wildcards.setup == model.setup):
        return []
    direction = "-".join([model.settings.src, model.settings.tgt])
    return path(rules.import_model.output.model, direction=direction, origin=imported.key)


def trial_of_training(wildcards):
    return path(rules.check.output.result, setup=model_of(wildcards).setup)


def all_trials(wildcards):
    setups = (s for model in SELECTED.models.values() for s in (model.setup, model.decoder_setup))
    return [path(rules.check.output.result, setup=setup) for setup in dict.fromkeys(setups)]


def screened_methods(wildcards):
    systems = SELECTED.screened_systems(wildcards.direction)
    pattern = rules.fit.output.method
    return [path(pattern, system=system.base.name, **wildcards) for system in systems]


def screened_restorer(wildcards):
    return path(rules.fit_restorer.output.restorer, **wildcards) if restoring(wildcards) else []


def is_reversed(wildcards):
    return wildcards.direction not in CONFIG.pairs


def model_of(wildcards):
    return PLAN.models[wildcards.direction, wildcards.system]


def restorer_settings(wildcards):
    return PLAN.restorer(wildcards.direction)


def fits_restorer(wildcards):
    return restorer_settings(wildcards).needs_text


def preparation_priority(wildcards):
    """Prepare one model before the next, so that the first trains while the others are encoded."""
    return 3 - list(PLAN.models).index((wildcards.direction, wildcards.system)) / len(PLAN.models)


def marian_options(wildcards):
    return model_of(wildcards).training | {"seed": int(wildcards.seed)}


def files_in_marian_options(wildcards):
    return files_named(model_of(wildcards).training)


def trainings_with_fitted_batches(wildcards):
    return PLAN.trainings_with_fitted_batches


def trial_options(wildcards):
    model = PLAN.setups[wildcards.setup]
    return model.training if wildcards.setup == model.setup else model.decoding


def trial_method(wildcards):
    """Return a method that is trained with these options, or None if they are the decoder's."""
    model = PLAN.setups[wildcards.setup]
    return model.settings.method if wildcards.setup == model.setup else None


def full_size_in_a_rehearsal(wildcards):
    """Return the real settings, with the largest vocabulary of the models that share them."""
    if not (real := PLAN.setups[wildcards.setup].full_size):
        return None
    alike = (model.full_size for model in PLAN.models.values() if model.setup == real.setup)
    return FullSize(real.training, real.decoding, max(each.settings.vocab_size for each in alike))


def files_in_trial_options(wildcards):
    return files_named(trial_options(wildcards))


def screened_names(wildcards):
    return [system.name for system in SELECTED.screened_systems(wildcards.direction)]


def restoring(wildcards):
    return [each.name for each in SELECTED.screened_systems(wildcards.direction) if each.restores]


def of_model(setting):
    return lambda wildcards: getattr(model_of(wildcards), setting)


def origin_of(wildcards):
    systems = PLAN.systems[wildcards.direction].values()
    imports = filter(None, (import_behind(system.base) for system in systems))
    return next(each for each in imports if each.key == wildcards.origin)


def first_set(wildcards):
    folder = next(iter(PLAN.sets(wildcards.direction)))
    return f"<results>/sets/{wildcards.direction}/{folder}"
