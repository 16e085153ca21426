from gdvm import Recipe
from gdvm.studies.grid import deletion, library, results
from gdvm.studies.grid.plan import Plan


def test_a_deleted_study_leaves_the_arms_that_a_run_or_another_study_needs(store, cpu):
    def begin(name, seeds):
        study = library.parse(f'data = "moons"\nvariants = ["cnn"]\nseeds = {seeds}'.encode())
        study_results = results.Results(study, "multiclass", ["A", "B"], cpu, "a CPU")
        trials = [trial for trial, _ in Plan(study).open_trials(study_results)]
        study_results.trials = trials[:-1]  # The last was stopped halfway.
        study_results.write(results.folder(store) / f"{name}.json")
        return [store.add_arm(Recipe.from_dict(trial.recipe), cpu) for trial in trials]

    (shared,), arms = begin("small", 1), begin("large", 4)
    store.join([arms[1]])
    unrelated = store.add_arm(Recipe(data="blobs"), cpu)
    deletion.delete(store, "large")
    assert list(results.stored(store)) == ["small"]
    assert set(store.arm_ids()) == {shared.id, arms[1].id, unrelated.id}
