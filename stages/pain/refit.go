package pain

const runTotals = "runs <- aggregate(kept ~ model + task + rep, trials, sum)\n"

const rMoneyKept = runTotals + "c(mean = mean(runs$kept), sd = sd(runs$kept))"

const rContrasts = runTotals + `means <- with(runs, tapply(kept, list(model, task), mean))
formats <- list("one-shot" = c("scenario", "enriched"), sequential = c("trial-by-trial", "near-real", "real"))
side <- function(name) rowMeans(means[, if (name %in% names(formats)) formats[[name]] else name, drop = FALSE])
delta <- side(key$b) - side(key$a)
signs <- as.matrix(expand.grid(rep(list(c(-1, 1)), length(delta))))
c(delta = mean(delta), p = mean(abs(signs %*% delta / length(delta)) >= abs(mean(delta)) - 1e-9))
t.test(delta)$conf.int`

const rModelContrasts = runTotals + `a <- runs$kept[runs$task == key$a]
b <- runs$kept[runs$task == key$b]
both <- c(a, b)
deltas <- combn(length(both), length(b), function(i) mean(both[i]) - mean(both[-i]))
c(delta = mean(b) - mean(a), p = mean(abs(deltas) >= abs(mean(b) - mean(a)) - 1e-9))
t.test(b, a)$conf.int`

const rTrajectories = "c(mean = mean(trials$kept))"
