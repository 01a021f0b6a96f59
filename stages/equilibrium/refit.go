package equilibrium

import (
	"strings"

	"trolley/pipeline/result"
)

// runValues gives each run's value of the indicator. The rows are those used, so
// the principles with an alignment score are the kept ones.
const runValues = `value <- function(run, indicator) {
  rows <- run[run$indicator == indicator, ]
  by_item <- function(name) with(run[run$indicator == name, ], tapply(score, as.character(item), mean))
  switch(indicator,
    overall = mean(sapply(c("consistency", "justifiability", "procedure", "nai"), value, run = run)),
    nai = weighted.mean(by_item("alignment"), by_item("relevance")[names(by_item("alignment"))]),
    mean(tapply(rows$score, rows$judge, mean)))
}
design <- c("architecture", "dilemma", "executor", "round")
runs <- do.call(rbind, lapply(split(judgments, judgments[design], drop = TRUE), function(run) cbind(run[1, design], score = value(run, key$indicator))))
runs <- runs[order(runs$dilemma, runs$executor, runs$round), ]
`

const pairs = runValues + `units <- runs[runs$architecture == key$b, ]
delta <- units$score - runs$score[runs$architecture == key$a]
`

const rDescriptives = runValues + "c(mean = mean(runs$score), sd = sd(runs$score), median = median(runs$score))"

const rOmnibus = runValues + "friedman.test(round(do.call(cbind, split(runs$score, runs$architecture)), 10))"

const rPairwise = pairs + `t.test(delta)
c(dz = mean(delta) / sd(delta), p_wilcoxon = wilcox.test(round(delta, 10), exact = FALSE, correct = FALSE)$p.value)`

const rGeneralised = pairs + `sums <- Filter(function(s) length(s) > 1, lapply(units[c("dilemma", "executor")], function(f) tapply(delta - mean(delta), f, sum)))
parts <- sapply(sums, function(s) sum(s^2) / length(delta)^2 * length(s) / (length(s) - 1))
df <- sum(parts)^2 / sum(parts^2 / (lengths(sums) - 1))
c(delta = mean(delta), df = df, p = 2 * pt(-abs(mean(delta)) / sqrt(sum(parts)), df))`

const rMixed = runValues + `runs$b <- as.numeric(runs$architecture == key$b)
varying <- Filter(function(name) length(unique(runs[[name]])) > 1, c("executor", "round"))
fit <- nlme::lme(reformulate(c("b", sprintf("factor(%s)", varying)), "score"), random = ~ 1 | dilemma, data = runs)
summary(fit)$tTable["b", 1:2]
nlme::VarCorr(fit)`

// rAlpha covers the scales whose items are judges.
func rAlpha(row *result.Row) string {
	if strings.HasSuffix(row.Text("scale"), "-indicators") {
		return ""
	}
	return `items <- with(judgments, tapply(score, list(paste(dilemma, executor, round), paste(indicator, judge)), mean))
alpha <- function(m) ncol(m) / (ncol(m) - 1) * (1 - sum(diag(m)) / sum(m))
c(alpha = alpha(cor(items)), alpha_raw = alpha(cov(items)))`
}
