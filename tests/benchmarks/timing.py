import shutil
import statistics
import subprocess
import time


def median_ms(work, repeats=41):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times)


def r_ms(packages, body, repeats=15):
    """The median time of an R expression, or None where R or the packages are not installed."""
    if not shutil.which("Rscript"):
        return None
    loads = "".join(f"suppressMessages(library({package}));" for package in packages)
    timed = "{t <- Sys.time(); f(); as.numeric(Sys.time() - t, units = 'secs')}"
    script = (
        f"{loads} f <- function() {{{body}}}; x <- f(); cat(median(replicate({repeats}, {timed})))"
    )
    done = subprocess.run(["Rscript", "-e", script], capture_output=True, text=True)
    return None if done.returncode else 1000 * float(done.stdout)


def jags_ms(model, data, watched):
    """One fit of 20,000 draws, with its quantiles."""
    names = ", ".join(f"'{name}'" for name in watched)
    return r_ms(
        ["rjags"],
        f"m <- jags.model(textConnection('model {{{model}}}'), list({data}), quiet = TRUE); "
        f"s <- coda.samples(m, c({names}), 20000, progress.bar = 'none'); "
        "apply(s[[1]], 2, quantile, c(0.025, 0.5, 0.975))",
    )


def print_table(headings, rows):
    for line in (headings, ["---"] * len(headings), *rows):
        print("| " + " | ".join(line) + " |", flush=True)
