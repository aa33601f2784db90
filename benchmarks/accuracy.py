"""Mean test error of 1-NN after each reduction, with a 10% band unless it says otherwise."""

from statistics import mean, median

from harness import heading, verdict
from joblib import Parallel, delayed

from tsir_ref import DTWClassifier, LearnedPrototypes, Medoids
from tsir_ref.methods import METHODS


def groups(archive):
    """Defaults were chosen on the first group alone, test splits included."""
    ucr = archive.names("ucr")
    return {
        "tuned": ucr[::2],
        "held out": ucr[1::2],
        "ucr_other": archive.names("ucr_other"),
        "uea": archive.names("uea"),
    }


def measure(classifier, archive, name):
    data = archive(name)
    error = 1 - classifier.fit(data.X, data.y).score(data.queries, data.answers)
    return error, classifier.n_samples_fit_ / len(data.y), len(data.y)


def table(archive, title, classifiers):
    """Print a row for each classifier, and return {row: {group: [(error, share kept, n)]}}."""
    heading(title)
    sets, results = groups(archive), {}
    print(f"  {'':28}" + "".join(f"{group:>11}" for group in [*sets, "all ucr"]))
    for row, classifier in classifiers.items():
        jobs = [delayed(measure)(classifier, archive, n) for names in sets.values() for n in names]
        found = iter(Parallel(-1)(jobs))
        results[row] = {group: [next(found) for _ in names] for group, names in sets.items()}
        results[row]["all ucr"] = results[row]["tuned"] + results[row]["held out"]
        errors = "".join(f"{mean_error(cells):11.3f}" for cells in results[row].values())
        print(f"  {row:28}{errors}", flush=True)
    return results


def mean_error(cells):
    return mean(error for error, _, _ in cells)


def losses(results, row):
    return {
        g: mean_error(results[row][g]) - mean_error(results["full set"][g]) for g in results[row]
    }


def show_spread(archive, results, row):
    """A mean hides the sets on which a method does badly."""
    for group, names in groups(archive).items():
        pairs = zip(results[row][group], results["full set"][group], strict=True)
        rises = [reduced[0] - full[0] for reduced, full in pairs]
        better, worse = sum(rise < 0 for rise in rises), sum(rise > 0 for rise in rises)
        most, name = max(zip(rises, names, strict=True))
        counts = f"better on {better} and worse on {worse} of {len(names)}"
        print(f"  {group}: {row} is {counts}, at worst {most:+.3f} on {name}")


def budgets_row(archive):
    reducers = {"full set": None} | {name: m.build(keep=0.1) for name, m in METHODS.items()}
    reducers["medoids, refine=False"] = Medoids(0.1, refine=False)
    for row, keep in ("one per class", 1), ("5%", 0.05), ("30%", 0.3):
        reducers[f"learned, {row}"] = LearnedPrototypes(keep)
    classifiers = {row: DTWClassifier(reducer) for row, reducer in reducers.items()}
    results = table(archive, "A tenth kept, unless it says otherwise", classifiers)
    show_spread(archive, results, "learned")
    loss = losses(results, "learned")
    unseen = max(loss[group] for group in ("held out", "ucr_other", "uea"))
    text = f"learned loses {loss['all ucr']:+.3f} on ucr (target 0), and at most {unseen:+.3f}"
    return verdict(
        f"{text} on untuned sets (target 0.015)", loss["all ucr"] <= 0 and unseen <= 0.015
    )


def auto_row(archive):
    classifiers = {"full set": DTWClassifier(), "learned": DTWClassifier(LearnedPrototypes())}
    results, met = table(archive, 'keep="auto"', classifiers), []
    for group, loss in losses(results, "learned").items():
        kept = median(share for _, share, n in results["learned"][group] if n >= 100)
        text = f"{group}: loses {loss:+.3f} (target 0.01), keeps {kept:.1%} (target 20%)"
        met.append(verdict(text, loss <= 0.01 and kept <= 0.2))
    return all(met)


def distances_row(archive):
    classifiers = {metric: DTWClassifier(metric=metric) for metric in ("dtw", "cid", "crd")}
    classifiers['dtw, window="auto"'] = DTWClassifier(window="auto")
    for metric in "dtw", "cid", "crd":
        irm = METHODS["irm"].build(keep=0.3)
        classifiers[f"irm at 30%, {metric}"] = DTWClassifier(irm, metric=metric)
    table(archive, "Distances and windows", classifiers)
    return True


ROWS = frozendict(budgets=budgets_row, auto=auto_row, distances=distances_row)
